"""A whole run in a prefix, which keeps the new environment or puts the old one back, and a later run on a GPU node."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import distributions

from msgspec import structs
from packaging.utils import canonicalize_name

from ...engine.task import Task
from ...matrix.model import Combination
from ...records.model import BUILD, PASSES, Record
from ...util.errors import MachineError, full_disk_as_fault
from ...util.files import write_atomically
from ...workspace.locks import constraints, lockable
from ..attempt import Draft, DryRunStop, StepFailed
from ..build.builder import note_measurement
from ..environment import Environment
from ..outcome import Outcome
from ..pipeline import Checker, Prover
from .base import installed_packages
from .layout import Layout, State
from .step import PrefixStep, content_of


def prove_in_prefix(step: PrefixStep, prover: Prover, combination: Combination, origin: State) -> Outcome:
    """`origin` says where the checks are defined."""
    folder, is_dry_run = step.folder, step.recorder.is_dry_run
    with _alone(step), step.scheduler.combination(combination.id, uses_images=False):
        try:
            outcome = prover.prove(combination)
            if not is_dry_run:
                with full_disk_as_fault():
                    _keep_or_put_back(step, outcome, origin)
            return outcome
        except DryRunStop:
            return Outcome()
        finally:
            if not is_dry_run:
                folder.put_back()


@contextmanager
def _alone(step: PrefixStep) -> Iterator[None]:
    if step.recorder.is_dry_run:
        yield
        return
    step.installers.bubblewrap  # noqa: B018  A system that forbids it is refused before anything is written.
    with full_disk_as_fault():
        step.folder.claim()
    with step.scheduler.mutexes.among_runs(step.folder.own / "lock", str(step.folder.path)):
        step.folder.put_back()  # An earlier run may have been killed.
        yield


def _keep_or_put_back(step: PrefixStep, outcome: Outcome, origin: State) -> None:
    folder, notice = step.folder, step.recorder.progress.notice
    before = (folder.previous if folder.is_being_replaced else folder.environment).state
    is_made, works = any(each.is_full for each in outcome.environments), not outcome.exit_code
    if before and before.works and not works and (folder.is_being_replaced or not is_made):
        notice(f"Not everything passed, so {folder.path} stays as it was.")
        outcome.environments = [each for each in outcome.environments if not each.is_full]
        outcome.good_images.clear()
    elif is_made and (state := folder.environment.state):
        folder.environment.save(structs.replace(origin, content=state.content, works=works or state.works))
        if folder.is_being_replaced and (kept := folder.keep()):
            notice(f"You had added or edited files in {folder.path}, so the old environment is kept in {kept}.")
            _install_users_packages(step, Layout(kept))


def _install_users_packages(step: PrefixStep, old: Layout) -> None:
    """Installs again what the user had added, without changing any package that was checked."""
    prefix, notice = step.folder.environment, step.recorder.progress.notice
    if old.state is None:
        return
    known = {*installed_packages(prefix), *_recorded_packages(step, old.state)}
    added = {
        name: package.version
        for package in distributions(path=[str(old.site)])
        if (name := str(canonicalize_name(package.metadata["Name"] or ""))) and name not in known
        if not package.read_text("direct_url.json")  # The index's package of that name may be another.
    }
    if not added:
        return
    with step.scheduler.work_folder() as work:
        write_atomically(work / "keep.txt", constraints(lockable({"pip": installed_packages(prefix)}, None)["pip"]))
        install = ["uv", "pip", "install", f"--python={prefix.python}", "--constraint", "/work/keep.txt"]
        task = Task([*install, *constraints(added).split()], {"/work": work}, {str(prefix.path): prefix.path})
        failed = step.installers.run_online(prefix, task, lambda _: None).code
    notice(
        f"Your own packages {'do not fit the new versions' if failed else 'are installed again'}: {', '.join(added)}."
    )


def _recorded_packages(step: PrefixStep, state: State) -> set[str]:
    builds = (each for each in step.recorder.history.relevant() if each.subject.content == state.content)
    return {canonicalize_name(name) for each in builds for name in each.packages.get("pip", {})}


def verify_prefix(step: PrefixStep, checker: Checker, state: State) -> Outcome:
    """Probes what is installed in the prefix. It downloads nothing, and compiles no wheel."""
    history = step.recorder.history
    own = [
        each
        for each in history.relevant()
        if each.subject.name == step.folder.name and each.subject.content == state.content
    ]
    build = next((each for each in reversed(own) if each.phase == "build" and each.status == "built"), None)
    if build is None:
        raise MachineError(
            f"The records of {step.folder.path} are no longer in {state.root}. Run it again.", "image-missing"
        )
    passes = {each.check: each for each in own if each.wheel and each.status in PASSES}
    checks = [each for each in checker.checks if each.name in passes or not each.definition.build]
    with step.scheduler.combination(build.id, uses_images=False):
        return replace(checker, checks=checks).check(_as_it_is_now(step, build), installed=passes)


def _as_it_is_now(step: PrefixStep, build: Record) -> Environment:
    """The user may have installed packages since. Then the records must not speak of the prefix as it was built."""
    prefix = step.folder.environment
    draft = Draft(build.combination, BUILD, "build", build.subject, options=build.options, keys=build.keys)
    attempt = step.recorder.begin("measure", draft)
    try:
        measured = step.measure(prefix, attempt)
    except StepFailed as error:
        raise MachineError(f"{prefix.path} could not be measured: {error}") from None
    if measured.packages == build.packages:
        return step.environment(prefix, attempt.reuse(build, "It is as it was built."))
    note_measurement(measured, build.keys.request, content_of(measured, build.keys.request), attempt)
    return step.environment(prefix, attempt.finish("built"))
