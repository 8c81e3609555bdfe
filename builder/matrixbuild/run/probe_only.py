"""--probe-only: the images and wheels of an earlier run, in place of the build and compile phases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..compat.resolve import BaseKind
from ..matrix.model import Combination
from ..records.artifacts import is_intact, tag_of
from ..records.model import BUILD, Record
from ..render.context import Renderer
from ..util.errors import MachineError
from ..workspace.folder import Workspace
from ..workspace.locks import lock_from
from . import reuse
from .attempt import Draft, Recorder
from .build.bases import Bases
from .build.step import NoImage, begin_full, recorded_image
from .compile.step import Compiled, NoWheel, compile_key, outcome_of
from .environment import Environment
from .job import Job
from .staging import StagingStep


@dataclass(frozen=True)
class RecordedImages:
    workspace: Workspace
    renderer: Renderer
    bases: Bases
    recorder: Recorder
    staging: StagingStep | None

    def image(self, combination: Combination) -> Environment | NoImage:
        wanted = "custom" if self.bases.choice.own_image else self.bases.choice.kind
        records = self.workspace.history.relevant(combination.id)
        build = reuse.build_to_probe(wanted, records)
        if build and build.status == "failed":
            return NoImage(build)
        kind: BaseKind = "portable" if (build.base.kind if build and build.base else wanted) == "portable" else "nvidia"
        base = build.base if build else self.bases.expected(combination.cuda, kind)
        attempt = self.recorder.begin("build", Draft(combination, BUILD, "build", base=base))
        try:
            if build is None:
                raise _missing("There is no record of its build")
            if build.keys.recipe != self.renderer.image(combination, kind).key:
                raise _missing("Its Dockerfile has changed since it was built")
            environment = self._environment(build)
            if environment is None:
                where = "on this engine or in staging" if self.staging else "on this engine"
                raise _missing(f"The {tag_of(build)} that was built is not {where}")
        except MachineError as error:
            return NoImage(attempt.fail(error))
        attempt.reuse(build, "--probe-only takes the last build.")
        # The checks get the very packages that they had on the builder.
        return replace(environment, lock=lock_from(self.workspace, build, records))

    def full_image(self, plain: Environment, passes: Sequence[Record]) -> Environment | NoImage:
        attempt, wheels = begin_full(self.recorder, plain), [each.wheel for each in passes if each.wheel]
        build = reuse.full_build_to_probe(
            plain.record.subject, wheels, self.workspace.history.relevant(plain.record.id)
        )
        try:
            environment = self._environment(build) if build else None
            if environment is None:
                raise _missing("There is no full image with these wheels")
        except MachineError as error:
            return NoImage(attempt.fail(error))
        attempt.reuse(environment.record, "--probe-only takes the last build.")
        return replace(environment, lock=plain.lock)

    def _environment(self, build: Record) -> Environment | None:
        if self.staging and not recorded_image(self.bases.engine, build):
            self.staging.fetch_image(build)
        return recorded_image(self.bases.engine, build)


@dataclass(frozen=True)
class RecordedWheels:
    recorder: Recorder
    any_archs: bool  # No architecture was asked for.

    def wheel(self, job: Job) -> Compiled | NoWheel:
        def key_of(record: Record) -> str:
            return compile_key(replace(job.fitted, headers=record.headers), record)

        record = reuse.compile_to_probe(job.draft("compile"), key_of, self.any_archs, self.recorder.history.relevant())
        if record and (record.wheel is None or is_intact(self.recorder.images, record.wheel)):
            return outcome_of(record)
        why = "Its wheel is missing or altered" if record else "There is no record of a compile with these inputs"
        error = MachineError(f"{why}, and --probe-only compiles nothing.", "wheel-missing")
        return NoWheel(job.begin(self.recorder, "probe").fail(error))


def _missing(why: str) -> MachineError:
    return MachineError(f"{why}, and --probe-only builds nothing.", "image-missing")
