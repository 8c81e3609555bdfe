"""What all the steps of one run share."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock, Timeout

from ..checks.sources import Sources
from ..engine.client import Engine
from ..files import SHIPPED
from ..publish.address import read_address
from ..publish.repository import Repository
from ..publish.staging import Staging
from ..records.model import Record
from ..records.scrub import Scrubber
from ..render.context import Renderer
from ..render.folders import ignore_local_files
from ..workspace import Workspace
from .options import RunOptions
from .progress import Progress


@dataclass
class Session:
    workspace: Workspace
    options: RunOptions
    progress: Progress
    renderer: Renderer
    secrets: dict[str, Path]
    scrub: Scrubber
    sources: Sources
    history: list[Record] = field(default_factory=list)
    resolved: dict[str, dict[str, str]] = field(default_factory=dict)  # What the checks' requirements came to.
    token: str = field(default_factory=lambda: uuid.uuid4().hex)  # Tells this run from every other.

    @cached_property
    def engine(self) -> Engine:
        return Engine()

    @cached_property
    def staging(self) -> Staging | None:
        if self.options.staging is None:
            return None
        repository = Repository(read_address(self.options.staging), self.options.network, self.secrets["ca"])
        return Staging(repository, self.workspace)

    @property
    def host_network(self) -> bool:
        """Whether downloads share the host's network, because they could reach nothing otherwise."""
        return self.options.network.uses_loopback or not self.engine.has_bridge

    def newest(self, wanted: Callable[[Record], bool]) -> Record | None:
        """The newest record of a kind. Errors are passed over, since they say nothing."""
        return next((each for each in reversed(self.history) if each.status != "error" and wanted(each)), None)

    def may_reuse(self, record: Record) -> bool:
        return not self.options.force and not (self.options.retry_failed and record.status == "failed")

    @contextmanager
    def work_folder(self) -> Iterator[Path]:
        # Not in the system's temporary folder, which a snap or a virtual machine's engine cannot see.
        parent = self.workspace.images / ".work"
        parent.mkdir(parents=True, exist_ok=True)
        ignore_local_files(self.workspace.images)
        with TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
            yield Path(folder)

    @contextmanager
    def turn_with(self, id: str) -> Iterator[None]:
        """Keeps other runs off one combination, and takes in what they have recorded."""
        ignore_local_files(self.workspace.images)
        with self.turn(self.workspace.lock_file(id), id):
            self.history = self.workspace.own_records().records
            yield

    @contextmanager
    def turn(self, lock_file: Path, what: str) -> Iterator[None]:
        lock = FileLock(lock_file)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            self.progress.notice(f"Waiting for another run that is working on {what}.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


@contextmanager
def open_session(workspace: Workspace, options: RunOptions, progress: Progress) -> Iterator[Session]:
    options.cache.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=options.cache, prefix="secrets-") as private:
        network, secrets = options.network, options.network.write_secrets(Path(private))
        local = [workspace.root, options.cache, SHIPPED, Path.home(), Path(gettempdir(), "matrixbuild")]
        scrub = Scrubber([*local, *filter(None, [network.ca])], network.addresses, network.hosts)
        sources = Sources(options.cache, Path(private), network, secrets["ca"], options.offline)
        renderer = Renderer(workspace.template_folders, workspace.facts)
        yield Session(workspace, options, progress, renderer, secrets, scrub, sources)
