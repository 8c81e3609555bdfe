"""Takes a ready-made binary in place of a compile, if one passes the check's own probe."""

import shutil
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from ...checks.binaries import (
    MAKERS,
    Binary,
    CondaBuild,
    WantedBinary,
    can_load_conda_builds,
    conda_builds,
    makers_wheels,
)
from ...checks.model import RUNTIME
from ...engine.task import Task
from ...records.artifacts import is_intact, wheel_path
from ...records.model import Record, Source, Wheel
from ...util.errors import MachineError
from ...util.files import file_digest
from ...util.versions import below
from ...util.web import AS_STORED, WebSession, refusal, save, web_faults
from .. import reuse
from ..attempt import Attempt, StepFailed
from ..job import Job
from ..probe.step import ProbeStep
from ..tools import Tools
from .step import Compiled, CompileStep, NoWheel, binary_key
from .tools import AUDITWHEEL, wheel_in

CONNECT_SECONDS, READ_SECONDS = 15, 120


@dataclass(frozen=True)
class BinaryFirst:
    from_source: CompileStep
    probes: ProbeStep
    tools: Tools

    def wheel(self, job: Job) -> Compiled | NoWheel:
        wanted = job.check.binary
        record = self._reuse_or_take(wanted, job) if wanted and not job.environment.is_full else None
        return Compiled(record, record.wheel) if record and record.wheel else self.from_source.wheel(job)

    def _reuse_or_take(self, wanted: WantedBinary, job: Job) -> Record | None:
        recorder, draft = self.from_source.recorder, job.draft("compile")
        key = binary_key(wanted, draft.keys.compiler_inputs, job.archs)
        locked = job.environment.lock and job.environment.lock.sources.get(job.check.name)
        draft.add_keys(compile=key)
        decision = reuse.of_binary(
            draft,
            locked.sha256 if locked else None,
            recorder.history.relevant(),
            lambda wheel: is_intact(recorder.images, wheel),
            self.from_source.policy,
        )
        if decision is None:
            return None
        attempt = job.begin(recorder, "compile", verb="binary")
        if isinstance(decision, reuse.Reuse):
            return attempt.reuse(decision.record, decision.why)
        attempt.redo(decision.why)
        attempt.draft.add_keys(compile=key)
        attempt.draft.patches = {}
        for binary in self._candidates(wanted, job, attempt, locked.binary if locked else None):
            pinned = locked.sha256 if locked and locked.binary == binary.file else None
            try:
                with self.from_source.scheduler.work_folder() as work:
                    self._take(binary, wanted, pinned, job, work, attempt)
                return attempt.finish("built")
            except (MachineError, StepFailed) as error:
                attempt.notice(recorder.scrub(f"{binary.file} from {binary.origin} is not used. {error}"))
        attempt.end("none fits")
        return None

    def _candidates(self, wanted: WantedBinary, job: Job, attempt: Attempt, locked: str | None) -> Iterator[Binary]:
        """conda-forge is asked only once the makers' wheels have failed, or if the lock names one of its builds."""
        build, is_offline = job.environment.record, self.tools.downloads.offline
        has_their_torch = build.combination.torch_source != "conda-forge"
        makers = makers_wheels(wanted, build.versions, job.archs) if has_their_torch and not is_offline else []
        is_conda_first = bool(locked) and not str(locked).endswith(".whl")
        if not is_conda_first:
            yield from sorted(makers, key=lambda each: each.file != locked)
        if wanted.facts.conda_package and can_load_conda_builds(build.versions) and not is_offline:
            builds = self._search(wanted.facts.conda_package, job, attempt)
            builds = [each for each in builds if each.fn == locked] or builds
            yield from conda_builds(wanted, builds, build.versions, self._newest_cuda(job.driver))
        if is_conda_first:
            yield from makers

    def _newest_cuda(self, driver: str | None) -> int | None:
        least = self.from_source.recorder.facts.least_drivers
        return max((cuda for cuda, needed in least.items() if driver and not below(driver, needed)), default=None)

    def _search(self, package: str, job: Job, attempt: Attempt) -> list[CondaBuild]:
        attempt.detail("asking conda-forge")
        with self.from_source.scheduler.work_folder() as work:
            if (builds := self.tools.search(package, job.environment, attempt, work)) is not None:
                return builds
        attempt.notice(f"conda-forge could not be asked for {package}.")
        return []

    def _take(
        self, binary: Binary, wanted: WantedBinary, pinned: str | None, job: Job, work: Path, attempt: Attempt
    ) -> None:
        """Raises unless the binary passes. Then the draft names it, and its wheel is kept."""
        attempt.detail(f"fetching {binary.file}")
        made = self._download(binary, work) if binary.origin == MAKERS else self._repack(binary, job, work, attempt)
        wheel = Wheel(made.name, file_digest(made))
        source = Source(wanted.package, binary.version, binary.sha256 or wheel.sha256, None, binary.origin, binary.file)
        if pinned not in (None, source.sha256):
            raise MachineError("It does not have the hash that the lock names.", "hash-mismatch")
        kept = wheel_path(self.from_source.recorder.images, wheel)
        is_new = not kept.exists()
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(made, kept)
        try:
            self.probes.require_pass(job, wheel, attempt)
        except BaseException:
            if is_new:
                shutil.rmtree(kept.parent)
            raise
        attempt.draft.wheel, attempt.draft.source = wheel, source
        attempt.evidence = [f"{binary.file} from {binary.origin} takes the place of a compile"]
        if binary.own_cuda:
            least = self.from_source.recorder.facts.least_drivers[binary.own_cuda]
            attempt.evidence.append(f"it brings the runtime of CUDA {binary.own_cuda}, which needs driver {least}")

    def _download(self, binary: Binary, work: Path) -> Path:
        downloads, who = self.tools.downloads, urlsplit(binary.address).netloc
        with WebSession(downloads.network, downloads.ca) as session, web_faults(who):
            answer = session.get(
                binary.address, headers=AS_STORED, stream=True, timeout=(CONNECT_SECONDS, READ_SECONDS)
            )
            if not answer.ok:
                raise refusal(f"{who} answered {answer.status_code}.", answer, "source-missing")
            with (work / binary.file).open("w+b") as file:
                if not save(answer, file, zipfile.is_zipfile):
                    raise MachineError("The download is not a wheel.", "hash-mismatch")
        return work / binary.file

    def _repack(self, binary: Binary, job: Job, work: Path, attempt: Attempt) -> Path:
        """As a wheel, so that probes, full images and bundles treat it like any other."""
        tool = self.tools.folder(AUDITWHEEL, job.environment, attempt)
        if not (tool and self.tools.unpack(binary, job.environment, attempt, work)):
            raise MachineError("It could not be fetched.", "network")
        task = Task(
            ["/tool/bin/python", "-I", "/runtime/conda_wheel.py", "/work/prefix", "/work/dist"],
            readable={"/runtime": RUNTIME, "/tool": tool},
            writable={"/work": work},
        )
        attempt.require_success(job.environment.place.run(task, attempt.write))
        made = wheel_in(work / "dist")
        assert made
        return made
