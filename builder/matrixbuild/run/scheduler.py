"""Shares one machine between steps: cores and memory, work folders, and locks on what only one may do at a time."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ..checks.model import Check
from ..records.artifacts import claim
from ..render.folders import ignore_local_files
from ..util.errors import full_disk_as_fault
from ..util.resources import GB, MEMORY_PER_JOB, affordable_jobs
from ..util.scratch import scratch_folder
from ..util.stopping import wait_until
from ..workspace.folder import Workspace

MEMORY_PER_STEP = 2 * GB  # A build, an install or a probe.
SPARE_JOBS = 2  # Downloads, linkers and a compile's last file leave cores idle.
FAIR_SHARE = 4  # The shipped extensions have no more files than this.


@dataclass(frozen=True)
class Share:
    jobs: int
    memory: int


ONE_STEP = Share(1, MEMORY_PER_STEP)


def memory_per_job(checks: Iterable[Check]) -> int:
    """What a compiler is given in a run of these checks: enough for the hungriest."""
    stated = [check.definition.build.memory_per_job_gb for check in checks if check.definition.build]
    return max((int(each * GB) if each else MEMORY_PER_JOB for each in stated), default=MEMORY_PER_JOB)


class Budget:
    def __init__(self, cores: int, memory: int, jobs: int | None = None, per_job: int = MEMORY_PER_JOB) -> None:
        """The user's `jobs` stands in place of both limits."""
        self._widest = jobs or affordable_jobs(cores, memory, per_job)
        self._per_job = per_job
        spare = SPARE_JOBS if cores > 1 else 0
        self.whole = Share(jobs, jobs * max(per_job, MEMORY_PER_STEP)) if jobs else Share(cores + spare, memory)
        self._held: list[Share] = []
        self._lock = threading.Lock()

    @property
    def lanes(self) -> int:
        """Combinations at once: enough to keep the compilers busy, and one whose image is being built."""
        return min(self.whole.jobs, -(-self._widest // FAIR_SHARE) + 1)

    def for_compile(self, compiles: int) -> Share:
        """For one of so many that the run may need."""
        jobs = min(self._widest, max(FAIR_SHARE, self._widest // max(1, compiles)))
        return Share(jobs, jobs * self._per_job)

    @contextmanager
    def hold(self, share: Share) -> Iterator[None]:
        wait_until(lambda: self._take(share))
        try:
            yield
        finally:
            with self._lock:
                self._held.remove(share)

    def _take(self, share: Share) -> bool:
        with self._lock:
            wanted = [*self._held, share]
            jobs, memory = sum(each.jobs for each in wanted), sum(each.memory for each in wanted)
            # What is more than the machine has still gets its try, alone.
            if self._held and (jobs > self.whole.jobs or memory > self.whole.memory):
                return False
            self._held = wanted
            return True


class Mutexes:
    def __init__(self, notice: Callable[[str], None]) -> None:
        self._notice = notice
        self._locks: dict[object, threading.Lock] = {}

    @contextmanager
    def in_this_run(self, key: object) -> Iterator[None]:
        lock = self._locks.setdefault(key, threading.Lock())
        wait_until(lambda: lock.acquire(blocking=False))
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def among_runs(self, lock_file: Path, what: str) -> Iterator[None]:
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(lock_file)
        with self.in_this_run(lock_file):
            if not _acquired(lock):
                self._notice(f"Waiting for another run that is working on {what}.")
                wait_until(lambda: _acquired(lock))
            try:
                yield
            finally:
                lock.release()


def _acquired(lock: FileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True


@dataclass(frozen=True)
class Scheduler:
    workspace: Workspace
    budget: Budget
    mutexes: Mutexes

    @contextmanager
    def work_folder(self) -> Iterator[Path]:
        # Not in the system's temporary folder, which a snap or a virtual machine's engine cannot see.
        with full_disk_as_fault():
            ignore_local_files(self.workspace.images)
            with scratch_folder(self.workspace.images / ".work") as folder:
                yield folder

    @contextmanager
    def combination(self, id: str, uses_images: bool = True) -> Iterator[None]:
        """Keeps other runs off it, and takes in what they have recorded of it."""
        with self._exclusive(id, id):
            if uses_images:
                claim(self.workspace.root, id)
            self.workspace.history.refresh(id)
            yield

    @contextmanager
    def compile(self, key: str, check: str) -> Iterator[None]:
        """Any combination, in any run, may be making this very wheel."""
        with self._exclusive(f"compile-{key[:24]}", f"the same wheel of {check}"):
            self.workspace.history.refresh()
            yield

    @contextmanager
    def _exclusive(self, name: str, what: str) -> Iterator[None]:
        ignore_local_files(self.workspace.images)
        with self.mutexes.among_runs(self.workspace.lock_file(name), what):
            yield
