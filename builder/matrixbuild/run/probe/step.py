"""The probe phase tests a wheel in a fresh container, first without a GPU and then on one."""

import zipfile
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, to_builtins

from ...compat.facts import Facts
from ...compat.obstacles import Obstacle, advice_for, advice_for_archs, just_in_time_obstacle, obstacle, obstacle_behind
from ...compat.resolve import torch_build
from ...diagnose.verdict import Verdict, named
from ...records.artifacts import kept_source, wheel_path
from ...records.model import Record, Source, Status, Wheel
from ...util.errors import MachineError
from ...util.files import digest
from ...util.process import Exit
from ...util.versions import MOVING, series
from ...workspace.folder import Workspace
from .. import blame, reuse
from ..attempt import Attempt, Recorder, StepFailed
from ..compile.step import Compiled
from ..compile.tools import ObjectCache
from ..environment import CheckEnvironment, Installer
from ..job import Job, Script, ScriptRunner, repairs_for
from ..scheduler import ONE_STEP, Scheduler
from . import sanitizer


@dataclass(frozen=True)
class UnfitGpu:
    workspace: Workspace

    def foreseen(self, job: Job) -> Obstacle | None:
        if job.access is None:
            return None
        gpu, versions, facts = job.access.gpu, _used_versions(job), self.workspace.facts
        found = obstacle(gpu, job.archs, versions, facts, job.access.cuda)
        if not found and job.check.definition.just_in_time:
            return just_in_time_obstacle(gpu, versions, facts)
        return found

    def behind(self, job: Job, verdict: Verdict) -> Obstacle | None:
        definition = job.check.definition
        if job.gpu is None:
            return None
        if definition.just_in_time and verdict.cause == "arch-unsupported":
            return Obstacle("gpu-too-new", f"It compiles for the GPU that it finds: {verdict.message}")
        facts, own_kernels = self.workspace.facts, definition.build is not None
        return obstacle_behind(verdict.cause, verdict.message, job.gpu, _used_versions(job), facts, own_kernels)

    def record(self, job: Job, reason: Obstacle, attempt: Attempt) -> Record:
        assert job.gpu
        workspace, combination = self.workspace, job.environment.record.combination
        if reason.cause == "arch-not-built":
            fix = advice_for_archs(job.gpu, combination, workspace.knowledge)
        else:
            fix = advice_for(job.gpu, combination, job.check.name, workspace.matrix, workspace.knowledge)
        # A following check runs only on the GPU, so it has shown nothing that could be called `compiled`.
        status: Status = "unsupported" if job.check.leader else "compiled"
        return attempt.finish(status, reason.cause, reason.message, fix)


def _used_versions(job: Job) -> dict[str, str]:
    """An isolated check never sees the image's torch."""
    versions = job.environment.record.versions
    if job.check.definition.isolated:
        return {axis: version for axis, version in versions.items() if not axis.startswith("torch")}
    return versions


class _Result(Struct):
    """What probekit writes."""

    passed: bool
    ran_on_gpu: bool = False
    evidence: list[str] = []
    cause: str = "unknown"
    message: str = ""


@dataclass(frozen=True)
class ProbeStep:
    installer: Installer
    runner: ScriptRunner
    scheduler: Scheduler
    recorder: Recorder
    unfit_gpu: UnfitGpu
    policy: reuse.Policy
    settings: Mapping[str, Any]  # The options that a check may depend on.
    objects: ObjectCache | None = None

    def unsupported(self, job: Job) -> Record:
        attempt = job.begin(self.recorder, "probe")
        decision = reuse.of_unsupported(attempt.draft, self.recorder.history.relevant(job.environment.record.id))
        if isinstance(decision, reuse.Reuse):
            return attempt.reuse(decision.record, decision.why)
        attempt.redo(decision.why)
        return attempt.finish("unsupported", "check-unsupported", job.fitted.unsupported)

    def probe(self, job: Job, compiled: Compiled | None) -> Record:
        attempt = job.begin(self.recorder, "probe")
        try:
            return self._reuse_or_probe(job, compiled, attempt)
        except StepFailed as error:
            met = self.unfit_gpu.behind(job, error.verdict)
            return self.unfit_gpu.record(job, met, attempt) if met else attempt.fail(error)
        except MachineError as error:
            return attempt.fail(error)

    def require_pass(self, job: Job, wheel: Wheel, attempt: Attempt) -> None:
        """Probes a wheel within another step's attempt, so that a failure is no verdict on the check."""
        prepared = self.installer.prepare(job.environment, job.fitted, attempt)
        _passed(job, *self._run(job, self.script(job, wheel, None), prepared, attempt), attempt, self.recorder.facts)

    def script(self, job: Job, wheel: Wheel | None, source: Source | None) -> Script:
        script, leader = Script("/check/probe.py"), job.check.leader
        script.request = {
            "expected": _promised(job, self.recorder.facts),
            "gpu": job.gpu is not None,
            "settings": self._settings(job),
            "leader": script.input(leader.folder / "probe.py") if leader else None,
            "wheel": None,
        }
        if wheel:
            _add_wheel(script, job, wheel, source, self.recorder.images)
        return script

    def _reuse_or_probe(self, job: Job, compiled: Compiled | None, attempt: Attempt) -> Record:
        draft, environment = attempt.draft, job.environment
        if compiled:
            draft.wheel, draft.source = compiled.wheel, compiled.record.source
            draft.patches, draft.repairs = compiled.record.patches, compiled.record.repairs
            draft.add_keys(compile=compiled.record.keys.compile)
        if compiled and environment.is_full:  # It must hold the wheel and its packages itself.
            prepared = CheckEnvironment(environment.place)
        else:
            prepared = self.installer.prepare(environment, job.fitted, attempt)
        tested = [
            environment.content,
            environment.record.keys.recipe,
            compiled and to_builtins([draft.wheel, draft.source]),
        ]
        promised = _promised(job, self.recorder.facts)
        asked = [job.fitted.inputs, job.archs, promised, self._settings(job), to_builtins(job.gpu)]
        draft.add_keys(probe=digest([tested, asked, draft.packages]))

        foreseen, records = self.unfit_gpu.foreseen(job), self.recorder.history.relevant(environment.record.id)
        decision = reuse.of_probe(draft, records, foreseen.cause if foreseen else None, self.policy)
        if isinstance(decision, reuse.Reuse):
            return attempt.reuse(decision.record, decision.why)
        attempt.redo(decision.why)
        if foreseen:
            return self.unfit_gpu.record(job, foreseen, attempt)
        ran = self._run(job, self.script(job, draft.wheel, draft.source), prepared, attempt)
        return attempt.finish(_passed(job, *ran, attempt, self.recorder.facts))

    def _run(
        self, job: Job, script: Script, prepared: CheckEnvironment, attempt: Attempt
    ) -> tuple[Exit, _Result | None]:
        scheduler = self.scheduler
        # A GPU may admit only one process, and its memory is in no budget.
        alone = scheduler.mutexes.in_this_run("gpu") if job.gpu else nullcontext()
        objects = self.objects if job.check.definition.caches_objects else None
        cache = objects.around(prepared, job, attempt) if objects else nullcontext(prepared)
        with cache as cached, attempt.after(alone, scheduler.budget.hold(ONE_STEP)), scheduler.work_folder() as work:
            attempt.detail("probing")
            exit = self.runner.run(script, job, cached, work, attempt)
            # A probe that died, or met a full disk, leaves none or half.
            with suppress(FileNotFoundError, msgspec.MsgspecError):
                return exit, msgspec.json.decode((work / "result.json").read_bytes(), type=_Result)
            return exit, None

    def _settings(self, job: Job) -> dict[str, Any]:
        own = job.check.tests.settings if job.check.tests else {}
        return {**{name: self.settings[name] for name in job.check.definition.settings}, **own}


def _passed(job: Job, exit: Exit, result: _Result | None, attempt: Attempt, facts: Facts) -> Status:
    """Raises unless the probe passed."""
    evidence = result.evidence if result else []
    attempt.evidence = list(evidence)
    if job.sanitize and not exit.timed_out:
        if verdict := sanitizer.objection(list(attempt.lines), died=bool(exit.code and not result)):
            raise StepFailed(verdict)
        attempt.evidence.append(sanitizer.CLEAN)
    if result and not result.passed:
        raise StepFailed(blame.named_failure(result.cause, result.message, exit, job, attempt, facts))
    blame.require_success(exit, job, attempt)
    if not evidence and not job.gpu:
        raise StepFailed(named("empty-probe", "The probe ended without reporting any evidence.", blame="machine"))
    return "verified" if job.gpu and result and result.ran_on_gpu and evidence else "compiled"


def _add_wheel(script: Script, job: Job, wheel: Wheel, source: Source | None, images: Path) -> None:
    file = wheel_path(images, wheel)
    if not job.environment.is_full:
        script.request["wheel"] = script.input(file)
    if tests := job.check.tests:
        if tests.needs_source:
            archive = kept_source(images, wheel, source) if source else None
            if archive is None:
                raise MachineError("The source that was kept beside the wheel is missing or altered.", "wheel-missing")
            script.add_source(job, archive, repairs_for(job, archive).patch)
        with zipfile.ZipFile(file) as opened:
            script.request["contents"] = opened.namelist()
        script.request["probe"] = script.input(tests.probe) if tests.probe else None


def _promised(job: Job, facts: Facts) -> dict[str, str]:
    if not job.environment.is_built_here:
        return {}
    combination = job.environment.record.combination
    torch = torch_build(combination, facts)
    versions = {
        "python": combination.python,
        "gcc": combination.gcc,
        "cuda": series(combination.cuda),  # nvcc's third number counts builds, not patch releases.
        "torch": None if torch.version in MOVING else torch.version,
        "torch_cuda": torch.cuda,
        "torchvision": torch.torchvision,
    }
    return {axis: version for axis, version in versions.items() if version}
