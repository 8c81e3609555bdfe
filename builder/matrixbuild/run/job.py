"""One check in one environment, and how its scripts are run there.

In a container, a script has no network and may write only to its work folder.
"""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import structs

from ..checks.model import RUNTIME, Check, FittedCheck
from ..checks.sources import changed_meanwhile, read_files
from ..compat.facts import Facts
from ..compat.resolve import default_arch
from ..engine.task import Task
from ..matrix.extensions import Headers
from ..records.artifacts import wheel_path
from ..records.model import Gpu, Phase, Repair, Source, Wheel
from ..util.files import Snapshot, write_atomically
from ..util.process import Exit
from .attempt import Attempt, Draft, Recorder
from .environment import CheckEnvironment, Environment
from .probe import sanitizer
from .probe.gpu import GpuAccess

_STEP_SUFFIXES = {"full": " in the full image", "pristine": " (pristine)", "sanitize": " under the sanitizer"}


@dataclass(frozen=True)
class Job:
    environment: Environment
    fitted: FittedCheck
    archs: tuple[str, ...]
    needed: Mapping[str, Wheel] = field(default_factory=dict)  # The wheels that it builds on, by their checks.
    access: GpuAccess | None = None  # Set for the half that runs on the GPU.
    sanitize: bool = False
    driver: str | None = None  # The release that the result is to run on, if that is known.

    @property
    def check(self) -> Check:
        return self.fitted.check

    @property
    def gpu(self) -> Gpu | None:
        return self.access.gpu if self.access else None

    def draft(self, phase: Phase) -> Draft:
        build, release = self.environment.record, self.fitted.release
        own = {"pristine": self.fitted.pristine, "sanitize": self.sanitize}
        draft = Draft(
            build.combination,
            self.check.name,
            phase,
            subject=build.subject,
            base=build.base,
            options=build.options | {name: True for name, wanted in own.items() if wanted},
            archs=list(self.archs),
            gpu=self.gpu,
            source=Source(package=release.package, version=release.version) if release else None,
            patches=self.fitted.patches,
            keys=structs.replace(build.keys, check=self.fitted.inputs),
            versions=build.versions,
            packages=build.packages,
            repairs=[] if self.fitted.repair else None,
            headers=self.fitted.headers,
        )
        draft.add_packages("needs", {name: wheel.sha256 for name, wheel in self.needed.items()})
        return draft

    def begin(self, recorder: Recorder, phase: Phase, verb: str | None = None) -> Attempt:
        draft, where = self.draft(phase), " on the GPU" if self.gpu else ""
        how = "".join(_STEP_SUFFIXES[name] for name in draft.options)
        how = how.replace("full image", "prefix") if draft.subject.kind == "prefix" else how
        return recorder.begin(f"{self.check.name} {verb or phase}{where}{how}", draft)


@dataclass(frozen=True)
class JobMaker:
    facts: Facts
    archs: Sequence[str]  # As asked for. Without any, the GPU decides.
    pristine: bool
    repair: bool = False
    headers: Headers | None = None  # Without it, each check has its own default.
    driver: str | None = None

    def job(self, environment: Environment, check: Check, access: GpuAccess | None, needed: Mapping[str, Wheel]) -> Job:
        combination = environment.record.combination
        default = default_arch(combination.cuda, combination.torch, access.gpu.arch if access else None, self.facts)
        archs = tuple(sorted(self.archs)) or (default,)
        archs = check.usable_archs(archs) or archs
        pin = dict(combination.pins).get(check.name)
        fitted = check.fit(environment.record.versions, pin, self.pristine, self.repair, archs, self.headers)
        driver = self.driver or (access.gpu.driver if access else None)
        return Job(environment, fitted, archs if check.compiles_cuda else (), needed, driver=driver)


PATCH_NAME = "matrixbuild-repairs.patch"


@dataclass(frozen=True)
class Repairs:
    made: tuple[Repair, ...] = ()
    patch: Snapshot | None = None
    refused: tuple[Repair, ...] = ()  # Here `why` is the advice.


def repairs_for(job: Job, archive: Path) -> Repairs:
    if not job.fitted.repair:
        return Repairs()
    from ..repair.repairing import repair_files
    from ..repair.tree import is_repairable

    check = job.check
    # They are worked out before any patch is applied, so they must not meet one.
    patched = {
        os.fsdecode(name)
        for patch in job.fitted.patch_files
        for name in re.findall(rb"^(?:\+\+\+|---) [^/\s]+/([^\t\r\n]+)", check.patches[patch].content, re.MULTILINE)
    }

    def is_wanted(name: str) -> bool:
        is_inside = PurePosixPath(name).is_relative_to(check.origin.subdirectory)
        return is_inside and name not in patched and is_repairable(name)

    build = job.environment.record
    found = repair_files(read_files(archive, is_wanted), {**build.packages.get("pip", {}), **build.versions})
    return Repairs(
        tuple(Repair(each.name, each.file, each.line, each.why) for each in found.repairs),
        Snapshot(PATCH_NAME, found.patch) if found.patch else None,
        tuple(Repair(each.name, each.file, each.line, each.advice) for each in found.refusals),
    )


@dataclass
class Script:
    """What to run, and the job.json that it is handed."""

    path: str
    request: dict[str, Any] = field(default_factory=dict)
    mounts: dict[str, Path | Snapshot] = field(default_factory=dict)

    def input(self, file: Path | Snapshot) -> PurePosixPath:
        """Mounts a file read-only, and returns what to put in the request for it."""
        mount = PurePosixPath("/inputs", str(len(self.mounts)), file.name)
        self.mounts[str(mount)] = file
        return mount

    def written_into(self, work: Path) -> dict[str, Path]:
        """The mounts, each as a file."""
        files = {}
        for mount, file in self.mounts.items():
            files[mount] = work / mount.lstrip("/") if isinstance(file, Snapshot) else file
            if isinstance(file, Snapshot):
                write_atomically(files[mount], file.content)
        return files

    def add_source(self, job: Job, archive: Path, repairs: Snapshot | None) -> None:
        self.request["archive"] = self.input(archive)
        patches = [*(job.check.patches[name] for name in job.fitted.patch_files), repairs]
        self.request["patches"] = [self.input(each) for each in patches if each]
        self.request["subdirectory"] = job.check.origin.subdirectory


@dataclass(frozen=True)
class ScriptRunner:
    images: Path
    shm_size: str

    def run(self, script: Script, job: Job, prepared: CheckEnvironment, work: Path, attempt: Attempt) -> Exit:
        if job.needed and not job.environment.is_full:
            prepared = self._with_needed_wheels(job, prepared, work, attempt)
        launcher, variables = (sanitizer.COMMAND, sanitizer.VARIABLES) if job.sanitize else ((), {})
        task = replace(
            self._task(job, prepared, work, script.written_into(work)),
            command=[*launcher, *prepared.python, script.path, "/work/job.json"],
            gpu=job.access.device if job.access else None,
        )
        task = replace(task, environment={**task.environment, **variables})
        place, request = prepared.place, {"archs": job.archs, **script.request}
        (work / "job.json").write_text(json.dumps(request, default=lambda path: place.locate(str(path), task)))
        exit = place.run(task, attempt.write)
        if job.fitted.inputs != attempt.draft.keys.check:  # The check's own folder is mounted, not copied.
            raise changed_meanwhile(f"A script of {job.check.name}")
        return exit

    def _task(self, job: Job, prepared: CheckEnvironment, work: Path, mounts: Mapping[str, Path]) -> Task:
        return Task(
            [],
            readable={"/runtime": RUNTIME, "/check": job.check.folder, **prepared.mounts, **mounts},
            writable={"/work": work, **prepared.writable},
            environment={"PYTHONPATH": ":".join(["/runtime", *prepared.python_path])},
            timeout_seconds=job.check.definition.timeout_minutes * 60,
            shm_size=self.shm_size,
        )

    def _with_needed_wheels(
        self, job: Job, prepared: CheckEnvironment, work: Path, attempt: Attempt
    ) -> CheckEnvironment:
        wheels = {f"/needs/{name}/{each.name}": wheel_path(self.images, each) for name, each in job.needed.items()}
        pip = [*prepared.python, "-m", "pip", "install", "--quiet", "--no-compile", "--no-cache-dir"]
        command = [*pip, "--no-deps", "--no-index", "--target", "/work/needs", *wheels]
        task = replace(self._task(job, prepared, work, wheels), command=command)
        attempt.require_success(prepared.place.run(task, attempt.write))
        return replace(prepared, python_path=(*prepared.python_path, "/work/needs"))
