"""The build phase in a prefix. Its base takes the part of an image, and the user's folder that of the full image."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from msgspec import structs

from ...checks.model import RUNTIME, FittedCheck
from ...checks.sources import Sources
from ...compat.resolve import torch_build
from ...engine.task import Task
from ...matrix.model import Combination
from ...records.artifacts import wheel_path
from ...records.model import BUILD, BaseImage, Keys, Record, Subject
from ...render.context import Renderer
from ...util.errors import MachineError, full_disk_as_fault
from ...util.files import SHIPPED, digest
from ...util.retry import retrying
from ...workspace.folder import Workspace
from ...workspace.locks import Lock, constraints, locked_packages
from .. import reuse
from ..attempt import Attempt, Draft, Recorder, StepFailed
from ..build.builder import ImageMeasurement, measure, note_measurement
from ..build.full import check_packages, homes_in_checkout
from ..build.locks import blame_lock, lock_to_follow
from ..build.step import NoImage, tell_findings
from ..environment import CheckEnvironment, Environment, listed_packages
from ..scheduler import ONE_STEP, Scheduler
from .base import BaseBuild
from .folder import PrefixFolder
from .installers import Installers
from .layout import Layout, State
from .recipe import write_recipe

CHECKOUT_SCRIPT = SHIPPED / "templates/setup/matrixbuild_checkout.py"


@dataclass(frozen=True)
class PrefixStep:
    folder: PrefixFolder
    workspace: Workspace
    renderer: Renderer
    sources: Sources
    installers: Installers
    scheduler: Scheduler
    recorder: Recorder
    policy: reuse.Policy
    checks_system_packages: Sequence[str]
    archs: Sequence[str]
    project: Path | None

    def image(self, combination: Combination) -> Environment | NoImage:
        # The subject has no name, since a base is the same in any folder.
        keys = Keys(recipe=self.renderer.prefix_key(combination))
        attempt = self.recorder.begin("build", Draft(combination, BUILD, "build", Subject("prefix"), keys=keys))
        try:
            own, borrowed = self._locks(combination, attempt)
            lock = own or borrowed
            commits = lock.packages.get("git", {}) if lock else {}
            archives = self.sources.wanted_from_git(combination.wanted, combination.as_of, commits)
            system = sorted({*combination.apt, *combination.wanted_apt, *self.checks_system_packages})
            build = BaseBuild(
                self.folder.base,
                combination,
                system,
                lock,
                archives,
                self.policy.upgrade,
                self.workspace.facts,
                self.renderer,
                self.installers,
                self.scheduler,
                attempt,
            )
            request = digest([keys.recipe, system, [each.stem for each in archives.values()]])
            environment = self._reuse_or(partial(self._build_base, build, own), self.folder.base, request, own, attempt)
        except (MachineError, StepFailed) as error:
            return NoImage(attempt.fail(error))
        tell_findings(environment.record, attempt, self.project)
        if borrowed:  # Its pins for the checks and their sources still hold.
            lock = structs.replace(borrowed, packages=locked_packages(environment.record), base_digest=None)
        return replace(environment, lock=lock)

    def _locks(self, combination: Combination, attempt: Attempt) -> tuple[Lock | None, Lock | None]:
        """The prefix's own lock, and the image's if it has none. The image's conda packages are not taken over."""
        if self.policy.upgrade:
            return None, None
        if own := lock_to_follow(self.workspace, combination, None, None, attempt.notice):
            return own, None
        bases = (BaseImage("portable", ""), BaseImage("nvidia", ""))
        found = (lock_to_follow(self.workspace, combination, base, None, lambda _: None) for base in bases)
        if images := next(filter(None, found), None):
            packages = {kind: each for kind, each in images.packages.items() if kind in ("pip", "git")}
            return None, structs.replace(images, packages=packages)
        return None, None

    def _build_base(self, build: BaseBuild, own_lock: Lock | None) -> ImageMeasurement:
        self.folder.remove_base()
        try:
            build.run()
        except StepFailed as error:
            if own_lock or not build.lock or error.cause != "unresolvable":
                raise blame_lock(error) if own_lock else error from None
            build.attempt.write("matrixbuild: the image's lock does not work on this machine, so it is not followed.")
            return self._build_base(replace(build, lock=None), None)
        measured = self.measure(self.folder.base, build.attempt)
        if build.git_archives:
            measured.packages["git"] = {name: archive.stem for name, archive in build.git_archives.items()}
        return measured

    def full_image(self, plain: Environment, passes: Sequence[Record]) -> Environment | NoImage:
        build, subject = plain.record, Subject("prefix", self.folder.name)
        keys = Keys(recipe=build.keys.recipe, parent=plain.content)
        draft = Draft(build.combination, BUILD, "build", subject, options={"full": True}, keys=keys)
        attempt = self.recorder.begin("install into the prefix", draft)
        wheels = [wheel_path(self.workspace.images, each.wheel) for each in passes if each.wheel]
        packages = check_packages(passes)
        homes = homes_in_checkout(self.workspace, passes, self.project) if self.project else ""
        archs = self.archs or sorted({arch for each in passes for arch in each.archs})

        def install() -> ImageMeasurement:
            prefix = self.folder.environment
            self.folder.replace_with_base()
            mounts = {f"/wheels/{number}/{each.name}": each for number, each in enumerate(wheels)}
            if packages or wheels:  # These are the very packages that the wheels were probed with.
                command = ["uv", "pip", "install", f"--python={prefix.python}", "--no-deps", *packages, *mounts]
                self.installers.change(prefix, attempt, Task(command, readable=mounts))
            if self.project:
                prefix.link_checkout(CHECKOUT_SCRIPT, self.project, homes)
            prefix.write_activation(self.renderer, archs)
            measured, torch = self.measure(prefix, attempt), torch_build(build.combination, self.workspace.facts)
            write_recipe(prefix, build.combination, torch, {**build.packages, **measured.packages}, wheels)
            return measured

        request = digest(
            [plain.content, [each.parent.name for each in wheels], packages, archs, str(self.project), homes]
        )
        try:
            return replace(self._reuse_or(install, self.folder.environment, request, None, attempt), lock=plain.lock)
        except (MachineError, StepFailed) as error:
            self.folder.put_back()
            return NoImage(attempt.fail(error))

    def _reuse_or(
        self, build: Callable[[], ImageMeasurement], prefix: Layout, request: str, lock: Lock | None, attempt: Attempt
    ) -> Environment:
        draft, state = attempt.draft, prefix.state
        draft.add_keys(request=request)
        records = self.recorder.history.relevant(draft.combination.id)
        if state:  # Another folder's base, or an update that was undone, may have a newer record.
            records = [each for each in records if each.subject.content == state.content] or records
        decision = reuse.of_image(
            draft, lock, records, lambda each: bool(state and state.content == each.subject.content), self.policy
        )
        if isinstance(decision, reuse.Reuse):
            return self.environment(prefix, attempt.reuse(decision.record, decision.why))
        attempt.redo(decision.why)
        with attempt.after(self.scheduler.budget.hold(ONE_STEP)), full_disk_as_fault():
            measured = build()
            content = content_of(measured, request)
            note_measurement(measured, request, content, attempt)
            prefix.save(State(content))
        return self.environment(prefix, attempt.finish("built"))

    def environment(self, prefix: Layout, record: Record) -> Environment:
        return Environment(str(prefix.path), self.installers.place(prefix), record)

    def measure(self, prefix: Layout, attempt: Attempt) -> ImageMeasurement:
        return measure(self.installers.place(prefix), self.scheduler, attempt)

    def prepare(self, environment: Environment, fitted: FittedCheck, attempt: Attempt) -> CheckEnvironment:
        """A check's own packages, in a virtual environment. Its system packages are in the base already."""
        is_isolated = fitted.check.definition.isolated
        if not fitted.requirements and not is_isolated:
            return CheckEnvironment(environment.place)
        parent = self.folder.check_packages / digest([environment.name, fitted.requirements, is_isolated])[:16]
        folder = parent / "environment"
        pins = environment.lock.check_pins(fitted.check.name, fitted.requirements) if environment.lock else None
        with attempt.after(self.scheduler.mutexes.in_this_run(parent)):
            held = None
            with suppress(FileNotFoundError):
                held = listed_packages(folder)
            if held is None or (pins and held != pins):
                attempt.prepare("installing its packages")
                parent.mkdir(parents=True, exist_ok=True)
                script = ["sh", "/runtime/prepare.sh", str(folder), "isolated" if is_isolated else "beside-torch"]
                command = [*script, *fitted.requirements, *constraints(pins or {}).split()]
                task = Task(command, readable={"/runtime": RUNTIME}, writable={str(parent): parent})
                run = partial(self.installers.run_online, Layout(Path(environment.name)), task, attempt.write)
                try:
                    retrying()(lambda: attempt.require_success(run(), downloads=True))
                except StepFailed as error:
                    raise blame_lock(error) if pins else error from None
        attempt.draft.add_packages("check", listed_packages(folder))
        return CheckEnvironment(environment.place, (f"{folder}/bin/python",), {str(folder): folder})


def content_of(measured: ImageMeasurement, request: str | None) -> str:
    """Two prefixes with the same packages have the same content, wherever they lie."""
    return digest([request, measured.packages, measured.compiler_inputs])
