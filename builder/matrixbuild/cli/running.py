"""What `run` and `verify` share: their options, their session and their output."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click

from ..errors import InputError
from . import options

if TYPE_CHECKING:
    from ..matrix.model import Matrix
    from ..network import Network
    from ..run.checker import Outcome
    from ..run.session import Session
    from ..workspace import Workspace

checking = options.together(
    options.checks,
    options.archs,
    click.option("--jobs", type=click.IntRange(1), help="Compilers and other steps at once. Default: by the machine."),
    click.option("--force", is_flag=True, help="Run everything again, even if a record covers it."),
    click.option("--failed", "retry_failed", is_flag=True, help="Run failed checks again, even if nothing changed."),
    click.option("--pristine", is_flag=True, help="Compile releases without their patches, and record that apart."),
    click.option("--probe-only", is_flag=True, help="Probe the wheels of an earlier compile. Builds nothing."),
    click.option("--sanitize", is_flag=True, help="Also run the GPU probes under compute-sanitizer."),
    click.option("--require-gpu", is_flag=True, help="End with exit code 3 if there is no GPU."),
    click.option("--ranks", type=click.IntRange(1, 4096), help="How many ranks the mpi check starts. Default: 2."),
    click.option("--oversubscribe", is_flag=True, help="Let those ranks outnumber the cores."),
    click.option("--shm-size", metavar="SIZE", help="Shared memory in a container, like 512m. Default: 1g."),
    options.cache,
)


def network_of(given: dict[str, Any]) -> "Network":
    from ..network import Network

    settings = {field.name: given[field.name] for field in fields(Network)}
    if settings["proxy"] and "://" not in settings["proxy"]:
        settings["proxy"] = "http://" + settings["proxy"]  # As curl and pip read it.
    return Network(**settings)


def _read_size(text: str) -> str:
    if not (size := re.fullmatch(r"([1-9][0-9]{0,5}) ?([kmg])i?b?", text.strip().lower())):
        raise InputError(f"--shm-size {text[:60]!r} is not a size. Write it like 512m or 8g.")
    return size[1] + size[2]


@contextmanager
def session_for(workspace: "Workspace", matrix: "Matrix", given: dict[str, Any]) -> Iterator["Session"]:
    """Afterwards, however it ended, the results page is brought up to date."""
    from ..report.page import write_results_page
    from ..run.options import RunOptions
    from ..run.session import open_session
    from .progress import show_progress

    names = {field.name for field in fields(RunOptions)} - {"checks", "archs"}
    chosen = {name: value for name, value in given.items() if name in names and value is not None}
    if "shm_size" in chosen:
        chosen["shm_size"] = _read_size(chosen["shm_size"])
    settings = RunOptions(matrix.checks, matrix.archs, network=network_of(given), **chosen)
    # Read now, so that a bad file or folder is refused before any work.
    for name in matrix.checks:
        workspace.checks[name].source_files  # noqa: B018
    options.warn(workspace.own_records().problems)
    try:
        with show_progress() as progress, open_session(workspace, settings, progress) as session:
            yield session
    finally:
        if workspace.records_folder.exists():
            options.warn(write_results_page(workspace, matrix))


def print_outcome(outcome: "Outcome", workspace: "Workspace", as_json: bool, **more: object) -> None:
    from ..report.results import row_json
    from .tables import print_results

    if as_json:
        options.print_json({"results": [row_json(row) for row in outcome.rows], **more})
    else:
        print_results(outcome.rows, workspace.images)
