"""ccache keeps a compile's objects, and auditwheel makes its wheel carry the libraries that it needs."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...checks.model import COMPILE_TOOLS, RUNTIME
from ...engine.task import Task
from ...util.files import digest, file_digest
from ...util.resources import GB
from ...util.versions import major, numbers
from ..attempt import Attempt, Draft
from ..environment import CheckEnvironment
from ..job import Job
from ..tools import Tool, Tools

CCACHE = Tool("ccache", COMPILE_TOOLS["ccache"], "every compile starts from nothing")
LIMIT_GB = 5


@dataclass(frozen=True)
class ObjectCache:
    tools: Tools
    owner: Path  # The project's or the matrix's folder, since two of them may use one name for different extensions.

    @contextmanager
    def around(self, prepared: CheckEnvironment, job: Job, attempt: Attempt) -> Iterator[CheckEnvironment]:
        """Each check has a folder of its own, and can reach no other."""
        tool = self.tools.folder(CCACHE, job.environment, attempt)
        if tool is None:
            yield prepared
            return
        draft, parent = attempt.draft, self.tools.downloads.cache / "objects"
        own = [str(self.owner), draft.keys.compiler_inputs] if job.check.definition.build else [draft.versions]
        folder = parent / digest([job.check.name, *own])[:24]
        folder.mkdir(parents=True, exist_ok=True)
        folder.touch()
        settings = (f"CCACHE_MAXSIZE={LIMIT_GB}GB", f"CCACHE_NAMESPACE={_surroundings(job, draft)}")
        # A probe first checks the real compilers, and then puts the wrappers in front of its own compile.
        wrappers = (
            ("sh", "/runtime/cached.sh")
            if job.check.definition.build
            else ("MATRIXBUILD_CACHED=sh /runtime/cached.sh",)
        )
        try:
            yield replace(
                prepared,
                python=("env", *settings, *wrappers, *prepared.python),
                mounts={**prepared.mounts, "/ccache": tool},
                writable={"/objects": folder},
            )
        finally:
            trim(parent, LIMIT_GB * GB)


def _surroundings(job: Job, draft: Draft) -> str:
    """What ccache cannot see: the headers that packages bring. cached.sh adds the names of the source's files."""
    release = None if job.check.origin.folder or not draft.source else draft.source.sha256
    packages = [draft.packages.get(kind) for kind in ("check", "check-apt", "needs")]
    # A prefix's nvcc may take them from the environment, where ccache does not look.
    archs = [draft.archs] if draft.subject.kind == "prefix" else []
    return digest([release, packages, file_digest(RUNTIME / "cached.sh"), *archs])


def trim(parent: Path, limit_bytes: int) -> None:
    """Removes the folders that were used longest ago."""
    with suppress(OSError):  # Another run may be trimming too.
        kept = 0
        for folder in sorted(parent.iterdir(), key=lambda each: each.stat().st_mtime, reverse=True):
            is_newest = not kept
            kept += sum(path.stat().st_size for path in folder.rglob("*"))
            if kept > limit_bytes and not is_newest:
                shutil.rmtree(folder)


AUDITWHEEL = Tool("auditwheel", COMPILE_TOOLS["auditwheel"], "wheels need the libraries of their image")

BUNDLED = "auditwheel bundled the libraries that the wheel needs"  # In the evidence of a compile's record.


def wheel_in(folder: Path) -> Path | None:
    """A build writes these, so a link is not followed."""
    return next((path for path in folder.glob("*.whl") if not (path.is_symlink() or folder.is_symlink())), None)


def requirements(installed: Mapping[str, str]) -> list[str]:
    """Of the packages in the image. An extension loads only in the torch that it was compiled for."""
    needed = [f"torch=={installed['torch']}"] if "torch" in installed else []
    # Such a torch does not say so itself.
    if needed and numbers(installed["torch"]) < (2, 3) and major(installed.get("numpy", "1")) < 2:
        needed.append("numpy<2")
    return needed


def made_portable(wheel: Path, job: Job, prepared: CheckEnvironment, tools: Tools, attempt: Attempt) -> Path | None:
    tool, work = tools.folder(AUDITWHEEL, job.environment, attempt), wheel.parent.parent
    if tool is None:
        return None
    attempt.detail("bundling its libraries")
    script = ["/tool/bin/python", "-I", "/runtime/portable_wheel.py", f"/work/dist/{wheel.name}", "/work/portable"]
    task = Task(
        [*script, *requirements(job.environment.record.packages["pip"])],
        readable={"/runtime": RUNTIME, "/tool": tool, **prepared.mounts},
        writable={"/work": work},
    )
    attempt.require_success(prepared.place.run(task, attempt.write), downloads=True)
    attempt.evidence.append(BUNDLED)
    return wheel_in(work / "portable")
