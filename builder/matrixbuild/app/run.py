"""`run`: builds images and runs the checks in them. For a project, it goes on to other plans until one passes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..engine.protocol import WholeEngine
from ..matrix.model import START
from ..records.artifacts import patch_file
from ..records.model import BUILD, PASSES, Record
from ..records.status import Row
from ..repair.summary import Repair
from ..run.attempt import Prediction
from ..run.options import RunOptions
from ..run.outcome import Outcome
from ..util.errors import InputError
from ..util.messages import tell
from ..workspace.folder import Workspace
from . import prefix as prefixes
from .scope import Scope, Selection, find_workspace, plan_named_project, select_from, warn_of_idle_extensions, with_plan
from .session import ShowProgress, check_base, engine_for, exit_code, open_run, open_sources
from .shell import ShellCommands, remember

if TYPE_CHECKING:
    from ..project.plan import ProjectPlan

MOST_MENDS = 5


@dataclass(frozen=True)
class Request:
    scope: Scope
    options: RunOptions
    try_anyway: bool = False
    attempts: int = 3
    devcontainer: bool = False
    write: bool = False


@dataclass(frozen=True)
class Result:
    workspace: Workspace
    rows: list[Row]
    exit_code: int
    builds: list[Record]  # Of the images under the full ones. They hold the findings about packages.
    images: list[str]  # Those that passed.
    commands: list[str]  # One for each of those, or for the last image if a project's extensions are missing.
    gpu_flags: list[str]  # What the commands need on a machine with a GPU, if this one has none.
    checkout: Path | None = None
    project: "ProjectPlan | None" = None
    lacking: list[str] = field(default_factory=list)  # The project's extensions that the image does not hold.
    written: Sequence[Repair] = ()  # The edits that were made to the checkout.
    patch: Path | None = None  # The edits that the checkout still needs.
    prefix: Path | None = None  # If it now holds this run's environment.
    gpu_command: str | None = None  # Verifies that prefix on a cluster's GPU node.


@dataclass(frozen=True)
class DryRun:
    steps: list[Prediction]


@dataclass(frozen=True)
class _Attempt:
    chosen: Selection
    options: RunOptions
    engine: WholeEngine | None
    outcome: Outcome
    predictions: list[Prediction]


def run(request: Request, show: ShowProgress) -> Result | DryRun:
    scope = request.scope
    _refuse_clashes(request.options)
    if request.options.prefix:
        from ..run.prefix.folder import read_folder_name

        if request.devcontainer:
            raise InputError("--devcontainer is for images, so it cannot go with --prefix.")
        request = replace(request, options=replace(request.options, prefix=read_folder_name(request.options.prefix)))
    workspace = find_workspace(scope)
    project = plan_named_project(workspace, scope)
    chosen = select_from(with_plan(workspace, project), scope)
    warn_of_idle_extensions(chosen, scope)
    if project and chosen.matrix.project:
        return _run_project(request, workspace, project, show)
    if request.write or request.options.tries:
        raise InputError("--write and --try go only with a project.")
    return _result(request, _attempt(chosen, request, show))


def _run_project(request: Request, workspace: Workspace, project: "ProjectPlan", show: ShowProgress) -> Result | DryRun:
    """Tries other versions after a failed build, and other packages after a failed start, while that helps."""
    from ..project.next_plan import NextPlan, with_mended_packages, with_other_versions, with_what_extensions_lack
    from ..project.plan import with_extensions_from_git
    from ..project.plan_yaml import matrix_text

    scope, checkout = request.scope, project.checkout
    if any(each.git for each in project.project.packages):
        with open_sources(request.options) as sources:
            project = with_extensions_from_git(project, sources)
    tell(*project.lines(with_findings=False))
    may_write = not (scope.pristine or request.options.dry_run) and (request.write or bool(checkout.url))
    remaining: dict[Callable[[ProjectPlan, Sequence[Row]], NextPlan | None], int] = {
        partial(with_what_extensions_lack, images=workspace.images): MOST_MENDS,
        with_other_versions: request.attempts - 1,
        with_mended_packages: MOST_MENDS,
    }
    written: list[Repair] = []
    while True:
        chosen = select_from(with_plan(workspace, project), scope)
        if request.options.tries and START not in chosen.matrix.checks:
            chosen = replace(chosen, matrix=replace(chosen.matrix, checks=(*chosen.matrix.checks, START)))
        wants_image = bool(chosen.matrix.extensions) and (scope.project is not None or not scope.pristine)
        options = replace(request.options, project_folder=checkout.folder, full=request.options.full or wants_image)
        options = replace(options, project_notes=tuple(project.lines()))
        text = matrix_text(project, workspace.root)
        if scope.project and not options.dry_run:  # So that `results` knows the project's checks.
            workspace.save_last_project(text)
        attempt = _build_only(chosen, replace(request, options=options), show) if may_write else None
        if attempt and attempt.outcome.environments:
            written += _port_checkout(checkout.folder, attempt.outcome.environments[-1].record, workspace, options)
            # The files have changed, and so have the keys that rest on them.
            chosen = replace(chosen, workspace=replace(chosen.workspace))
            options = replace(options, upgrade=False)
        if not attempt or attempt.outcome.environments:
            attempt = _attempt(chosen, replace(request, options=options), show, text if scope.project else None)
        for step in (each for each, count in remaining.items() if count):
            if following := step(project, attempt.outcome.rows):
                remaining[step] -= 1
                break
        else:
            return _result(request, attempt, project, written)
        tell(following.why)
        project = following.plan


def _build_only(chosen: Selection, request: Request, show: ShowProgress) -> _Attempt:
    """The ports depend on the versions in the image, and must be in the checkout before that is compiled."""
    options = replace(request.options, full=False, staging=None)
    return _attempt(replace(chosen, matrix=replace(chosen.matrix, checks=())), replace(request, options=options), show)


def _port_checkout(folder: Path, build: Record, workspace: Workspace, options: RunOptions) -> tuple[Repair, ...]:
    from ..repair.folder import read_folder, write_folder
    from ..run.start import repairs_of_checkout

    repaired = repairs_of_checkout(read_folder(folder, workspace.outputs), build)
    if options.prefix:
        from ..run.prefix.recipe import note_written_patch

        note_written_patch(options.prefix, folder, repaired.patch)
    write_folder(folder, repaired.files)
    return repaired.repairs


def _refuse_clashes(options: RunOptions) -> None:
    check_base(options)
    prefixes.refuse_clashes(options)
    if options.upgrade and options.probe_only:
        raise InputError("--probe-only builds nothing, so it cannot go with --upgrade.")
    if options.pristine and options.full:
        raise InputError("A full image holds the patched wheels, so --full cannot go with --pristine.")
    if options.dry_run and options.staging:
        raise InputError("--staging reads and writes records, so it cannot go with --dry-run.")


def _attempt(chosen: Selection, request: Request, show: ShowProgress, matrix_text: str | None = None) -> _Attempt:
    """`matrix_text` is the plan of a project that has no matrix file."""
    combinations, options = chosen.buildable(request.try_anyway), request.options
    outcome, engine = Outcome(), None
    with open_run(chosen.workspace, chosen.matrix, options, show) as assembly:
        if options.prefix:
            outcome = prefixes.prove(assembly, chosen, combinations, matrix_text)
        elif combinations:
            engine = engine_for(options, will_build=not (options.probe_only or options.dry_run))
            assembly = assembly.within(engine)
            for archs, alike in chosen.by_archs(combinations).items():
                part = replace(assembly, options=replace(assembly.options, archs=archs))
                outcome.add(part.prove_all(part.prover(engine, alike), engine, alike))
    return _Attempt(chosen, assembly.options, engine, outcome, assembly.recorder.predictions or [])


def _result(
    request: Request, attempt: _Attempt, project: "ProjectPlan | None" = None, written: Sequence[Repair] = ()
) -> Result | DryRun:
    outcome, options, workspace = attempt.outcome, attempt.options, attempt.chosen.workspace
    if options.dry_run:
        place = {each.combination.id: number for number, each in enumerate(attempt.chosen.planned)}
        return DryRun(sorted(attempt.predictions, key=lambda each: place[each.id]))
    checkout, passed = options.project_folder, outcome.good_images
    lacking = _lacking(workspace, outcome, project) if checkout else []
    if (checkout and options.full) or options.prefix:  # The image or base under it lacks the extensions.
        passed = [each.name for each in outcome.environments if each.is_full and each.name in passed]
    if lacking:
        passed = []
    commands, gpu_flags = [], []
    if attempt.engine:
        shell = ShellCommands(outcome, attempt.engine, options, checkout)
        last = [each.name for each in outcome.environments[-1:]]
        commands = list(map(shell.line, passed or (last if checkout else [])))
        if commands:
            remember(workspace.root, commands[-1])
        gpu_flags = [] if outcome.gpu else attempt.engine.command_line.gpu_flags()
        if request.devcontainer and passed:
            tell(f"{shell.write_devcontainer(passed[-1], checkout or workspace.root)} starts {passed[-1]}.")
        elif request.devcontainer:
            tell("No image passed, so no .devcontainer/ was written.")
    prefix = options.prefix if any(each.is_full for each in outcome.environments) else None
    if prefix:
        commands = [prefixes.shell_line(prefix, checkout)]
        remember(workspace.root, commands[0])
    builds = [each.record for each in outcome.environments if not each.is_full]
    pending = [
        sha256 for row in outcome.rows if row.record and row.check == START for sha256 in row.record.patches.values()
    ]
    patch = patch_file(workspace.images, pending[-1]) if pending else None
    code = exit_code(outcome, options.require_gpu) or int(bool(lacking or patch))
    result = Result(
        workspace, outcome.rows, code, builds, passed, commands, gpu_flags, checkout, project, lacking, written, patch
    )
    if prefix and checkout:
        from ..run.prefix.recipe import write_patch

        write_patch(prefix, checkout, patch)
    gpu_command = prefixes.gpu_line(options) if prefix and passed and not outcome.gpu else None
    return replace(result, images=[], prefix=prefix, gpu_command=gpu_command) if options.prefix else result


def _lacking(workspace: Workspace, outcome: Outcome, project: "ProjectPlan | None") -> list[str]:
    passed = {row.check for row in outcome.rows if row.status in PASSES}
    missed = [each.name for each in project.extensions if each.is_missed] if project else []
    not_extensions = workspace.template_checks.keys() - workspace.catalogue | {BUILD, START}
    return sorted({*missed, *({row.check for row in outcome.rows} - passed - not_extensions)})
