"""The compile phase: from a source to a wheel, with no GPU."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..diagnose.verdict import named
from ..errors import MachineError, full_disk_as_fault
from ..files import digest, file_digest
from ..records.model import Record, Source, Wheel
from ..records.wheels import is_intact, source_path, wheel_path
from .attempt import Attempt, StepFailed
from .environments import Environment, prepare
from .job import Inputs, Job

_BINARY_INTERFACE = ("python", "gcc", "cuda", "torch", "torch_cuda", "torch_cxx11_abi")


def compile_wheel(job: Job) -> Record:
    attempt = job.attempt("compile")
    try:
        # The user's own source and packages can change while their description stays the same.
        ready = _get_ready(job, attempt) if job.fitted.check.extension else None
        fields = attempt.fields
        key = _key(job, job.site.record.keys.compiler_inputs, job.archs, fields["source"], fields["packages"])
        attempt.add_keys(compile=key)
        # Another combination may be making this very wheel.
        with attempt.after(job.session.turn_with(f"compile-{key[:24]}", f"the same wheel of {job.name}")):
            if earlier := _reusable(job, key):
                return attempt.reuse(earlier)
            return attempt.finish("built", wheel=_compile_in_budget(job, attempt, *(ready or _get_ready(job, attempt))))
    except (MachineError, StepFailed) as error:
        return attempt.fail(error)


def earlier_compile(job: Job) -> Record:
    """The compile whose wheel is to be probed here. Nothing is ever compiled in its place."""
    session, build = job.session, job.site.record

    def fits(record: Record) -> bool:
        if (record.phase, record.check) != ("compile", job.name):
            return False
        inputs = record.keys.compiler_inputs
        # Another machine's paths differ, so outside its own images matrixbuild goes by the versions.
        same_versions = all(record.versions.get(axis) == build.versions.get(axis) for axis in _BINARY_INTERFACE)
        return (
            (same_versions and bool(record.wheel) if job.site.is_foreign else inputs == build.keys.compiler_inputs)
            and record.keys.compile == _key(job, inputs, record.archs, record.source, record.packages)
            and (not session.options.archs or tuple(record.archs) == job.archs)
        )

    record = session.newest(fits)
    if record and (record.wheel is None or is_intact(session.workspace.images, record.wheel)):
        return record
    why = "Its wheel is missing or altered" if record else "No record tells of a compile with these inputs"
    return job.attempt("probe").fail(MachineError(f"{why}, and --probe-only compiles nothing.", "wheel-missing"))


def _key(
    job: Job, compiler_inputs: str | None, archs: Sequence[str], source: Source | None, packages: Mapping[str, Any]
) -> str:
    parts: list[object] = [compiler_inputs, job.fitted.compile_inputs, archs]
    if job.fitted.check.extension:
        parts += [source and source.sha256, packages.get("check"), packages.get("check-apt")]
    return digest(parts)


def _reusable(job: Job, key: str) -> Record | None:
    session, site = job.session, job.site

    def is_of_use(record: Record) -> bool:
        """A wheel serves any combination, but a failure only its own."""
        is_this_compile = record.phase == "compile" and record.keys.compile == key
        return is_this_compile and (record.wheel is not None or record.id == site.record.id)

    record = session.newest(is_of_use)
    if record is None or not session.may_reuse(record):
        return None
    if record.wheel is None:
        return record if record == job.last_verdict() and record.subject.content == site.content else None
    # The wheel may come from another image in which the compiler saw the very same things.
    maker = record.subject.content
    here = site.is_foreign or maker in {site.content, *session.replaced} or maker in session.engine.built_contents()
    return record if here and is_intact(session.workspace.images, record.wheel) else None


def _get_ready(job: Job, attempt: Attempt) -> tuple[Path, Environment]:
    attempt.detail("fetching the source")
    with attempt.after(job.session.turns.in_this_run(("source", job.name))), full_disk_as_fault():
        archive, attempt.fields["source"] = job.session.sources.fetch(job.fitted)
    return archive, prepare(job.session, job.site, job.fitted, attempt)


def _compile_in_budget(job: Job, attempt: Attempt, archive: Path, environment: Environment) -> Wheel:
    """After a kill for memory, half as many compilers get the same share."""
    session = job.session
    compiling = sum(bool(session.workspace.checks[name].definition.build) for name in session.options.checks)
    share = session.budget.for_compile(session.combinations * compiling)
    jobs = share.jobs
    with attempt.after(session.budget.hold(share)):
        while True:
            try:
                return _compile(job, attempt, archive, environment, jobs)
            except StepFailed as error:
                if error.cause != "out-of-memory" or jobs == 1:
                    raise
            jobs //= 2
            session.progress.notice(f"{job.site.record.id}: {job.name} ran out of memory, so it gets {jobs} job(s).")


def _compile(job: Job, attempt: Attempt, archive: Path, environment: Environment, jobs: int) -> Wheel:
    session, check, inputs = job.session, job.fitted.check, Inputs()
    assert check.definition.build
    request = {
        **source_request(job, archive, inputs),
        "arguments": check.definition.build.arguments,
        "environment": check.definition.build.environment,
        "jobs": jobs,
    }
    script = "/check/build.py" if check.extension else "/runtime/build_wheel.py"
    attempt.detail("compiling")
    with session.work_folder() as work:
        attempt.require_success(job.execute(attempt, script, request, environment, inputs, work))
        made = next((path for path in work.glob("dist/*.whl") if not path.is_symlink()), None)
        if made is None:
            raise StepFailed(named("unknown", "The build succeeded but made no wheel."))
        wheel = Wheel(name=made.name, sha256=file_digest(made))
        kept = wheel_path(session.workspace.images, wheel)
        kept.parent.mkdir(parents=True, exist_ok=True)
        if check.extension:  # Its tests run wherever the wheel is probed.
            shutil.copy(archive, source_path(session.workspace.images, wheel, attempt.fields["source"], archive.name))
        shutil.move(made, kept)
        return wheel


def source_request(job: Job, archive: Path, inputs: Inputs) -> dict[str, Any]:
    check = job.fitted.check
    return {
        "archive": inputs.add(archive),
        "patches": [inputs.add(check.patch_path(name)) for name in job.fitted.patch_files],
        "subdirectory": check.extension.subdirectory if check.extension else ".",
    }
