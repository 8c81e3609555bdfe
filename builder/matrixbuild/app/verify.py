"""`verify` runs the checks in an environment that already exists, and `fetch` downloads what it needs for that."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..checks.graph import with_prerequisites
from ..matrix.model import Matrix
from ..matrix.values import read_name
from ..records.status import Row
from ..run.options import RunOptions
from ..run.verify import Target, Verifier, prefetch, versions_here
from ..util.errors import InputError
from ..util.versions import read_version
from ..workspace.folder import Workspace
from .scope import Files, Scope, open_workspace, read_all_archs, read_checks
from .session import ShowProgress, engine_for, exit_code, open_run, require_image_name


@dataclass(frozen=True)
class Request:
    files: Files
    options: RunOptions
    host: bool = False
    image: str | None = None
    python: str | None = None
    name: str | None = None


@dataclass(frozen=True)
class Result:
    workspace: Workspace
    rows: list[Row]
    exit_code: int


@dataclass(frozen=True)
class FetchRequest:
    files: Files
    options: RunOptions
    python: str | None = None
    cuda: str | None = None
    torch: str | None = None


def verify(request: Request, show: ShowProgress) -> Result:
    image, options = request.image, request.options
    if [request.host, bool(image), bool(options.prefix)].count(True) != 1:
        raise InputError("Say what to verify: --host, --prefix DIR, or --image with an image's name or a .sif file.")
    if options.prefix:
        return _verify_prefix(options.prefix.expanduser().resolve(), options, show)
    if image and image.endswith(".sif") and not Path(image).is_file():
        raise InputError(f"There is no file {image}.")
    if image and not image.endswith(".sif"):
        image = require_image_name("--image", image.removeprefix("docker://"))
    target = Target(image, request.python, request.name and read_name(request.name))
    workspace, matrix = _asked(request.files, options)
    with open_run(workspace, matrix, options, show) as assembly:
        engine = engine_for(options, will_build=False) if target.needs_engine else None
        if engine:
            assembly = assembly.within(engine)
        checker = assembly.checker(assembly.portable_packages())
        outcome = Verifier(engine, assembly.downloads, assembly.scheduler, assembly.recorder, checker).verify(target)
    return Result(workspace, outcome.rows, exit_code(outcome, options.require_gpu))


def _verify_prefix(path: Path, options: RunOptions, show: ShowProgress) -> Result:
    """The prefix knows the folder of its records, so this works from any folder."""
    from ..run.prefix.folder import PrefixFolder
    from ..run.prefix.update import verify_prefix

    folder = PrefixFolder(path)
    state = folder.environment.state
    if folder.is_being_replaced or not (state and state.root and state.matrix_file):
        raise InputError(f"{path} is not a finished prefix. Make it with `matrixbuild run --prefix {path}`.")
    facts = Path(state.root, "facts.yaml")
    workspace = Workspace(
        Path(state.matrix_file), Path(state.root), facts if facts.is_file() else None, state.matrix_text
    )
    options = replace(options, offline=True)
    if workspace.named_project and workspace.named_project.must_be_read and not state.matrix_text:
        workspace = open_workspace(Scope(Files(workspace.matrix_file), archs=options.archs, network=options.network))
    matrix = replace(workspace.matrix, checks=read_checks(workspace, options.checks) or state.checks)
    with open_run(workspace, replace(matrix, archs=state.archs), options, show) as assembly:
        step = assembly.prefix_step(path)
        outcome = verify_prefix(step, assembly.checker(step), state)
    return Result(workspace, outcome.rows, exit_code(outcome, options.require_gpu))


def fetch(request: FetchRequest, show: ShowProgress) -> Path:
    """Returns the cache."""
    given = {"python": request.python, "cuda": request.cuda, "torch": request.torch}
    versions = {axis: read_version(axis, text) for axis, text in given.items() if text}
    if 0 < len(versions) < len(given):
        raise InputError("Give --python, --cuda and --torch together, or none of them for the current environment.")
    workspace, matrix = _asked(request.files, request.options)
    asked = {check.name for check in with_prerequisites(matrix.checks, workspace.checks)}
    checks = [check for check in workspace.checks.values() if (check.leader or check).name in asked]
    with open_run(workspace, matrix, request.options, show) as assembly:
        progress = assembly.recorder.progress
        versions = versions or versions_here(assembly.scheduler, progress)
        prefetch(checks, versions, assembly.sources, assembly.portable_packages(), progress)
    return assembly.downloads.cache


def _asked(files: Files, options: RunOptions) -> tuple[Workspace, Matrix]:
    workspace = open_workspace(Scope(files, pristine=options.pristine, archs=options.archs, network=options.network))
    checks, archs, matrix = read_checks(workspace, options.checks), read_all_archs(options.archs), workspace.matrix
    return workspace, replace(matrix, checks=checks or matrix.checks, archs=archs or matrix.archs)
