"""What `plan`, `run` and `verify` do differently for --prefix."""

import platform
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..compat.constraints import Constraints
from ..compat.nearest import nearest_to
from ..compat.plan import Planned
from ..compat.query import Query
from ..compat.rules.prefixes import GLIBC_TOO_OLD, NO_TOOLKIT
from ..matrix.model import Combination
from ..run.assembly import Assembly
from ..run.options import RunOptions
from ..run.outcome import Outcome
from ..util.errors import InputError, MachineError
from ..util.files import default_cache
from ..util.versions import MOVING
from ..workspace.folder import Workspace

if TYPE_CHECKING:
    from .scope import Selection


def host_glibc() -> str:
    library, version = platform.libc_ver()
    if (platform.system(), platform.machine(), library) != ("Linux", "x86_64", "glibc"):
        raise MachineError(
            "A prefix needs Linux with glibc on x86_64. Elsewhere, leave out --prefix to build an image."
        )
    return version


def planned_for_prefix(planned: Planned, workspace: Workspace, machine: Query) -> Planned:
    """Where a prefix cannot hold it, the fix names the nearest versions that one can."""
    reasons = list(planned.reasons)
    for index, reason in enumerate(reasons):
        if reason.cause in (NO_TOOLKIT, GLIBC_TOO_OLD):
            asked = machine.having({**planned.combination.versions, "archs": planned.archs})
            for nearest in nearest_to(Constraints(asked), workspace.knowledge, 1):
                flags = " ".join(f"--{axis} {version}" for axis, version in nearest.combination.versions.items())
                reasons[index] = replace(reason, fix=f"The nearest that works in a prefix is {flags}.")
    return replace(planned, base_image="conda-forge", reasons=reasons)


def refuse_clashes(options: RunOptions) -> None:
    if not options.prefix:
        if options.no_sandbox:
            raise InputError("--no-sandbox goes only with --prefix.")
        return
    for_images = {
        "--staging": options.staging,
        "--builder": options.builder,
        "--base-image": options.base_image,
        "--cache-from": options.cache_from,
        "--cache-to": options.cache_to,
    }
    if given := [name for name, value in for_images.items() if value]:
        raise InputError(f"{given[0]} is for images, so it cannot go with --prefix.")
    if options.probe_only:
        raise InputError(f"To probe a prefix without building, run: matrixbuild verify --prefix {options.prefix}")


def prove(assembly: Assembly, chosen: "Selection", combinations: list[Combination], matrix_text: str | None) -> Outcome:
    from ..run.prefix.layout import State
    from ..run.prefix.update import prove_in_prefix

    combination, workspace = _only_combination(combinations), chosen.workspace
    (archs,) = chosen.by_archs([combination])
    assembly = replace(assembly, options=replace(assembly.options, archs=archs))
    assert assembly.options.prefix
    step = assembly.prefix_step(assembly.options.prefix)
    file = str(workspace.matrix_file.resolve())
    origin = State("", False, str(workspace.root), file, matrix_text, chosen.matrix.checks, archs)
    return prove_in_prefix(step, assembly.prefix_prover(step), combination, origin)


def _only_combination(combinations: list[Combination]) -> Combination:
    if len(combinations) != 1:
        raise InputError(
            f"A prefix holds one combination, and {len(combinations)} are selected. Choose one with --only, or give "
            f"versions such as --torch 2.8. `matrixbuild plan --prefix DIR` lists them."
        )
    if combinations[0].torch in MOVING:
        raise InputError(f"A prefix needs a numbered release of torch, not `{combinations[0].torch}`.")
    return combinations[0]


def shell_line(prefix: Path, checkout: Path | None) -> str:
    return shlex.join([str(prefix / "opt/matrixbuild/enter"), str(checkout or ".")])


def gpu_line(options: RunOptions) -> str:
    """A GPU node may have another PATH, so the line names this very Python."""
    words = ["srun", "--gres=gpu:1", sys.executable, "-m", "matrixbuild", "verify", "--prefix", str(options.prefix)]
    words += ["--require-gpu", *(["--no-sandbox"] if options.no_sandbox else [])]
    return shlex.join(words + (["--cache", str(options.cache)] if options.cache != default_cache() else []))
