"""What `run`, `verify`, `fetch` and `bundle` share: checking their options, and opening the engine and the run."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace

from ..checks.sources import Sources
from ..engine.choice import open_engine
from ..engine.protocol import WholeEngine
from ..matrix.model import Matrix
from ..report.results import write_results_page
from ..run.assembly import Assembly, assemble
from ..run.options import RunOptions
from ..run.outcome import Outcome
from ..run.progress import Progress
from ..util.errors import InputError, MachineError
from ..util.messages import tell
from ..util.scratch import scratch_folder
from ..workspace.folder import Workspace

# Opened only around the work itself, since a live display would overwrite git's prompt for a password.
ShowProgress = Callable[[], AbstractContextManager[Progress]]


def require_image_name(option: str, image: str) -> str:
    if not re.fullmatch(r"[a-zA-Z0-9][\w./:@-]{0,400}", image):
        raise InputError(f"{option} {image!r} is not an image's name.")
    return image


def check_base(options: RunOptions) -> None:
    if options.base_image:
        if options.base == "portable":
            raise InputError("--base-image replaces the nvidia base, so it cannot go with --base portable.")
        require_image_name("--base-image", options.base_image)


def engine_for(options: RunOptions, will_build: bool) -> WholeEngine:
    engine = open_engine(options.engine, will_build, tidy=not options.dry_run)
    if engine.command_line.name == "podman":
        if options.builder:
            raise InputError("--builder names a buildx builder, but the engine is Podman.")
        if not options.engine:  # Someone whose Docker is only stopped should know why everything is built anew.
            tell(f"The engine is Podman {engine.version}.")
    return engine


@contextmanager
def open_run(workspace: Workspace, matrix: Matrix, options: RunOptions, show: ShowProgress) -> Iterator[Assembly]:
    """Afterwards, however the run ended, the results page is brought up to date."""
    if options.repair and options.pristine:
        raise InputError("--pristine edits nothing, so it cannot go with --repair.")
    options = replace(
        options,
        checks=matrix.checks,
        archs=matrix.archs,
        shm_size=_read_size(options.shm_size),
        device=None if options.device is None else _read_device(options.device),
        network=options.network.checked(),
    )
    # Read now, so that a bad file or folder is refused before any work.
    for name in matrix.checks:
        workspace.checks[name].origin.files  # noqa: B018
    tell(*workspace.history.problems)
    try:
        with show() as progress, assemble(workspace, options, progress) as assembly:
            yield assembly
    finally:
        if workspace.records_folder.exists() and not options.dry_run:
            tell(*write_results_page(workspace, matrix))


@contextmanager
def open_sources(options: RunOptions) -> Iterator[Sources]:
    network = options.network.checked()
    with scratch_folder(options.cache) as private, network.ca_file() as ca:
        yield Sources(options.cache, private, network, ca, options.offline)


def _read_size(text: str) -> str:
    if not (size := re.fullmatch(r"([1-9][0-9]{0,5}) ?([kmg])i?b?", text.strip().lower())):
        raise InputError(f"--shm-size {text[:60]!r} is not a size. Write it like 512m or 8g.")
    return size[1] + size[2]


def _read_device(text: str) -> str:
    if not (device := re.fullmatch(r"(?:cuda:)?([0-9]{1,3}|(?:GPU|MIG)-[\w/-]{1,90})", text.strip())):
        raise InputError(f"--device {text[:60]!r} is not one GPU. Give a number or a UUID from `nvidia-smi -L`.")
    return device[1]


def exit_code(outcome: Outcome, require_gpu: bool) -> int:
    if require_gpu and outcome.rows and not outcome.exit_code and all(row.status != "verified" for row in outcome.rows):
        tell("Nothing could be verified on a GPU, and --require-gpu asks for that.")
        return MachineError.exit_code
    return outcome.exit_code
