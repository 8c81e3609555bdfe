"""The job: build an image and measure it, compile each check in it, probe that, and record every step.

Each step records its own attempt, and first asks `reuse` whether an earlier one will do.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

from ..checks.model import Check
from ..matrix.model import START, Combination
from ..records.model import BUILD, PASSES, Record, Wheel
from ..records.status import Row
from .build.full import PassedWheels
from .build.locks import LockUpdater
from .build.step import NoImage
from .compile.step import Compiled, NoWheel
from .environment import Environment
from .job import Job, JobMaker
from .order import in_order
from .outcome import Outcome
from .probe.gpu import GpuAccess, GpuFinder
from .probe.step import ProbeStep
from .progress import Progress
from .staging import StagingStep

if TYPE_CHECKING:
    from .start import StartStep


class ImageSource(Protocol):
    def image(self, combination: Combination) -> Environment | NoImage: ...

    def full_image(self, plain: Environment, passes: Sequence[Record]) -> Environment | NoImage: ...


class WheelSource(Protocol):
    def wheel(self, job: Job) -> Compiled | NoWheel: ...


@dataclass(frozen=True)
class Prover:
    """A combination, from its recipe to its verdicts."""

    images: ImageSource
    checker: "Checker"
    locks: LockUpdater | None
    staging: StagingStep | None
    full_wheels: PassedWheels | None  # Given where a full image is wanted.
    progress: Progress
    start: "StartStep | None" = None
    is_full_without_wheels: bool = False  # A prefix is made even if there is nothing to add to its base.

    def prove(self, combination: Combination) -> Outcome:
        environment = self.images.image(combination)
        if isinstance(environment, Environment) and not (self.checker.checks or self.start):
            return Outcome(environments=[environment])
        outcome = self.checker.check(environment)
        if isinstance(environment, Environment) and self.locks:
            self.locks.update(environment.record, environment.lock, outcome.rows)
        if isinstance(environment, Environment) and self.full_wheels and outcome.is_complete:
            outcome.add(self._full_image(environment, outcome, self.full_wheels))
        if self.start and outcome.is_complete:
            self._start_project(outcome, self.start)
        if self.staging and not self.staging.hand_over(combination.id, outcome):
            outcome.machine_fault = True
        return outcome

    def _start_project(self, outcome: Outcome, step: "StartStep") -> None:
        if blocker := self._failed_gate(outcome):
            outcome.rows.append(Row(blocker.id, START, blocker=blocker))
            return
        last = outcome.environments[-1]
        failed = dict.fromkeys(row.check for row in outcome.rows if row.status not in (*PASSES, "unsupported"))
        record = step.start(last, outcome.gpu_access.get(last.name), list(failed))
        outcome.rows.append(Row(record.id, START, record))
        if record.status not in PASSES:
            outcome.good_images.clear()
        elif not self.checker.checks:
            outcome.good_images = [last.name]

    def _failed_gate(self, outcome: Outcome) -> Record | None:
        blockers = (row.basis for row in outcome.rows if row.check in self.checker.gates and row.status not in PASSES)
        return next(filter(None, blockers), None)

    def _full_image(self, environment: Environment, plain: Outcome, wheels: PassedWheels) -> Outcome:
        passes = wheels.passes(environment, plain.rows)
        if self.is_full_without_wheels and self._failed_gate(plain):
            return Outcome()
        if not passes and not self.is_full_without_wheels:
            self.progress.notice(f"{environment.record.id}: no wheel passed, so there is no full image.")
            return Outcome()
        asked = {each.name for each in self.checker.checks if not each.definition.build}
        checks = [check for name, check in wheels.workspace.checks.items() if name in {*asked, *passes}]
        full = self.images.full_image(environment, list(passes.values()))
        outcome = replace(self.checker, checks=checks).check(full, installed=passes)
        if not plain.good_images:
            if not self.is_full_without_wheels:
                held = ", ".join(passes)
                self.progress.notice(f"{environment.record.id}: not every check passed. The full image has {held}.")
            outcome.good_images.clear()
        return outcome


@dataclass(frozen=True)
class Checker:
    """An image or a host, through its checks."""

    checks: Sequence[Check]
    followers: Sequence[Check]
    gpus: GpuFinder
    jobs: JobMaker
    wheels: WheelSource
    probes: ProbeStep
    sanitize: bool
    lanes: int

    @property
    def gates(self) -> list[str]:
        return [BUILD, *(each.name for each in self.checks if each.definition.gate)]

    def check(self, environment: Environment | NoImage, installed: Mapping[str, Record] | None = None) -> Outcome:
        """`installed` are the passes whose wheels a full image holds."""
        held, checks = installed or {}, self.checks
        if isinstance(environment, NoImage):
            build = environment.record
            return Outcome([Row(build.id, BUILD, build), *(Row(build.id, each.name, blocker=build) for each in checks)])
        access = self.gpus.find(environment)

        def one(check: Check, needed: Mapping[str, Wheel]) -> list[Record]:
            return self._compile_and_probe(
                self.jobs.job(environment, check, access, needed), access, held.get(check.name)
            )

        rows = in_order(one, environment.record.id, checks, self.lanes)
        return Outcome.of(
            environment, rows, access, is_complete={row.check for row in rows} >= {each.name for each in checks}
        )

    def _compile_and_probe(self, job: Job, access: GpuAccess | None, installed: Record | None) -> list[Record]:
        """The check's own verdict, then those of the steps that only a GPU allows."""
        if job.fitted.unsupported:
            return [self.probes.unsupported(job)]

        compiled = None
        if job.check.definition.build:
            made = Compiled(installed, installed.wheel) if installed and installed.wheel else self.wheels.wheel(job)
            if isinstance(made, NoWheel):
                return [made.record]
            # An earlier run may have made it.
            fitted = replace(job.fitted, repair=made.record.repairs is not None, headers=made.record.headers)
            compiled, job = made, replace(job, fitted=fitted, archs=tuple(made.record.archs))

        verdict = self.probes.probe(job, compiled)
        if access is None or verdict.status != "compiled" or job.check.definition.gpu == "never":
            return [verdict]

        job = replace(job, access=access)
        verdict = self.probes.probe(job, compiled)
        records = [verdict]
        if self.sanitize and verdict.status in ("verified", "failed"):  # A crash is just what it explains.
            records.append(self.probes.probe(replace(job, sanitize=True), compiled))
        for follower in self.followers:
            if verdict.status == "verified" and follower.definition.follows == job.check.name:
                fitted = self.jobs.job(job.environment, follower, access, job.needed).fitted
                records.append(self.probes.probe(replace(job, fitted=fitted), compiled))
        return records
