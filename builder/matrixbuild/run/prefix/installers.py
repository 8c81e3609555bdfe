"""The programs that fill a prefix: rattler for conda-forge, uv for Python packages, and bubblewrap around them."""

import json
import os
import shlex
import shutil
import stat
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec
from uv import find_uv_bin

from ... import engine
from ...checks.binaries import Binary, CondaBuild
from ...diagnose.verdict import named
from ...engine.sandbox import MORE_PATH, Sandbox
from ...engine.task import Task
from ...engine.user_container import CA_VARIABLES
from ...util.errors import MachineError
from ...util.files import SHIPPED
from ...util.process import Exit, LineSink, supervise
from ...util.retry import retrying
from ...util.scratch import scratch_folder
from ..attempt import Attempt, StepFailed
from ..environment import Environment
from ..options import Downloads
from ..scheduler import Mutexes
from ..tools import CondaForge
from .folder import OWN
from .layout import Layout

UV = "uv==0.9.30"  # The images' release, whose messages templates/setup/wanted/ reads.
CONDA_PROGRAM = f"{engine.__name__}.conda_program"
UNSOLVABLE = 4  # Its exit code.
RELAY = SHIPPED / "templates/setup/relay.py"
INSTALL_SECONDS = 6 * 3600


@dataclass(frozen=True)
class Installers(CondaForge):
    downloads: Downloads
    mutexes: Mutexes
    is_sandboxed: bool

    @property
    def tools_folder(self) -> Path:
        return self._cache / "host-tools"

    @property
    def _cache(self) -> Path:
        return self.downloads.cache / "packages"

    def place(self, prefix: Layout) -> Sandbox:
        hidden = prefix.path / OWN  # So that the probes show that the prefix does without its base.
        scratch = self.downloads.cache
        return Sandbox(
            prefix.path, prefix.task_variables, scratch, self.bubblewrap, hidden if hidden.exists() else None
        )

    @cached_property
    def bubblewrap(self) -> str | None:
        """The system's own comes first, since Ubuntu may allow no other."""
        if not self.is_sandboxed:
            return None
        lines: list[str] = []

        def works(program: str) -> bool:
            trial = Sandbox(Path("/etc"), {"PATH": "/usr/bin:/bin"}, self.downloads.cache, program)
            return not trial.run(Task(["true"]), lines.append).code

        fetch = partial(self._install_tool, ["bubblewrap"], lines.append)
        if (own := shutil.which("bwrap")) and works(own):
            return own
        if works(fetched := str(self._tool("bubblewrap", fetch, lines) / "bin/bwrap")):
            return fetched
        raise MachineError(
            f"This system does not allow a sandbox ({' '.join(lines[-1:])}). With --no-sandbox, the code that is built "
            f"and started can reach the network and all of your files."
        )

    @cached_property
    def _uv(self) -> Path:
        lines: list[str] = []

        def fetch(folder: Path) -> Exit:
            install = ["pip", "install", f"--python={sys.executable}", f"--target={folder}", "--link-mode=copy", UV]
            return self._on_host([find_uv_bin(), "--no-config", "--no-cache", *install], lines.append)

        return self._tool(UV.replace("==", "-"), fetch, lines) / "bin"

    def _tool(self, name: str, fetch: Callable[[Path], Exit], lines: list[str]) -> Path:
        folder = self.tools_folder / name
        if (folder / "installed").exists():
            return folder
        if self.downloads.offline:
            raise MachineError(
                f"The cache lacks {name}. Give the --cache with which the prefix was built.", "not-fetched"
            )
        with self.mutexes.among_runs(self.tools_folder / f"{name}.lock", name):
            if not (folder / "installed").exists():
                shutil.rmtree(folder, ignore_errors=True)
                if fetch(folder).code:
                    raise MachineError(f"{name} could not be fetched: {' '.join(lines[-3:])}", "network")
                (folder / "installed").touch()
        return folder

    def conda_install(
        self,
        prefix: Layout,
        attempt: Attempt,
        specs: Sequence[str],
        optional: Sequence[str],
        pins: Sequence[str],
        cuda: str,
    ) -> list[str]:
        """Returns the optional packages that conda-forge lacks, or that do not go with the others."""

        def once() -> list[str]:
            request = {"prefix": str(prefix.path), "specs": specs, "optional": optional, "pins": pins}
            exit, left_out = self._conda(attempt.write, "install", cuda, **request)
            if exit.code == UNSOLVABLE:
                why = next(line.removeprefix("error: ") for line in attempt.lines if line.startswith("error: "))
                raise StepFailed(named("unresolvable", f"conda-forge: {why}", list(attempt.lines)))
            attempt.require_success(exit, downloads=True)
            return list(left_out)

        return retrying()(once)

    def link_wheels(
        self, prefix: Layout, attempt: Attempt, arguments: Sequence[str], variables: Mapping[str, str]
    ) -> None:
        """Installs torch. It runs outside the sandbox, because no hard link can be made across its mounts."""
        command = [str(self._uv / "uv"), "--no-config", "pip", "install", f"--python={prefix.python}", "--no-build"]
        run = partial(self._on_host, [*command, *arguments], attempt.write, variables)
        retrying()(lambda: attempt.require_success(run(), downloads=True))

    def run_online(self, prefix: Layout, task: Task, on_line: LineSink) -> Exit:
        """In the sandbox, but with uv and the network. The packages' own code may run, so it gets no password."""
        cache = self._cache / "uv-sandboxed"
        cache.mkdir(parents=True, exist_ok=True)
        with self._addresses_without_logins() as addresses:
            variables = addresses | dict.fromkeys(CA_VARIABLES, "/ca.pem")
            variables |= {MORE_PATH: "/uv", "UV_CACHE_DIR": "/uv-cache", "UV_HTTP_TIMEOUT": "300"}
            variables |= {"UV_NO_CONFIG": "1"} | ({"UV_LINK_MODE": "copy"} if self.bubblewrap else {})
            online = replace(
                task,
                readable={**task.readable, "/uv": self._uv, "/ca.pem": self.downloads.ca},
                writable={**task.writable, "/uv-cache": cache},
                environment=variables | dict(task.environment),
                network="host",
                timeout_seconds=INSTALL_SECONDS,
            )
            return self.place(prefix).run(online, on_line)

    def change(self, prefix: Layout, attempt: Attempt, task: Task) -> None:
        """Runs a task that installs into the prefix."""
        task = replace(task, writable={**task.writable, str(prefix.path): prefix.path})
        with _shared_files_read_only(prefix.path):
            retrying()(lambda: attempt.require_success(self.run_online(prefix, task, attempt.write), downloads=True))

    @contextmanager
    def _addresses_without_logins(self) -> Iterator[dict[str, str]]:
        network = self.downloads.network
        if network.variables() == network.without_logins():
            yield network.variables()
            return
        command = [sys.executable, "-IB", str(RELAY), str(self._cache / "relayed")]
        with subprocess.Popen(command, env=self._host_variables, stdout=subprocess.PIPE, text=True) as relay:
            try:
                assert relay.stdout
                yield dict(word.split("=", 1) for word in shlex.split(relay.stdout.readline())[1:])
            finally:
                relay.kill()

    def install(self, folder: Path, packages: Sequence[str], environment: Environment) -> bool:
        return not self._install_tool(packages, lambda _: None, folder).code

    def _install_tool(self, packages: Sequence[str], on_line: LineSink, folder: Path) -> Exit:
        return self._conda(on_line, "install", prefix=str(folder), specs=packages, optional=[], pins=[])[0]

    def search(self, package: str, environment: Environment, on_line: LineSink, work: Path) -> list[CondaBuild] | None:
        exit, builds = self._conda(on_line, "builds", package=package)
        return None if exit.code else msgspec.convert(builds, list[CondaBuild])

    def unpack(self, binary: Binary, environment: Environment, on_line: LineSink, work: Path) -> bool:
        wanted: list[tuple[str, str, str | None]] = [("prefix", binary.file.rsplit("-", 2)[0], binary.file)]
        if binary.own_cuda:
            wanted.append(("prefix/runtime", f"cuda-cudart_linux-64 {binary.own_cuda}.*", None))
        return not any(
            self._conda(on_line, "unpack", prefix=str(work / folder), spec=spec, file=file)[0].code
            for folder, spec, file in wanted
        )

    def _conda(self, on_line: LineSink, action: str, cuda: str = "", **request: Any) -> tuple[Exit, Any]:
        """The solver offers CUDA builds only if it believes that there is a driver for `cuda`."""
        with scratch_folder(self.downloads.cache) as folder:
            file = folder / "request.json"
            file.write_text(json.dumps({"action": action, "cache": str(self._cache / "conda"), **request}))
            # matrixbuild's own packages may lie in the home folder, which the program is not told of.
            variables = {"CONDA_OVERRIDE_CUDA": cuda, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
            exit = self._on_host([sys.executable, "-Bm", CONDA_PROGRAM, str(file)], on_line, variables)
            return exit, None if exit.code else json.loads(file.read_bytes())

    @property
    def _host_variables(self) -> dict[str, str]:
        own = {"PATH": "/usr/bin:/bin", "UV_CACHE_DIR": str(self._cache / "uv"), "UV_HTTP_TIMEOUT": "300"}
        if "LD_LIBRARY_PATH" in os.environ:  # A Python from `module load` does not start without it.
            own["LD_LIBRARY_PATH"] = os.environ["LD_LIBRARY_PATH"]
        return own | self.downloads.network.variables() | {"SSL_CERT_FILE": str(self.downloads.ca)}

    def _on_host(self, command: Sequence[str], on_line: LineSink, more: Mapping[str, str] | None = None) -> Exit:
        with scratch_folder(self.downloads.cache) as folder:
            variables = {**self._host_variables, "HOME": str(folder), "TMPDIR": str(folder), **(more or {})}
            return supervise(command, variables, str(folder), INSTALL_SECONDS, on_line, {})


@contextmanager
def _shared_files_read_only(folder: Path) -> Iterator[None]:
    """A file with several links is shared with the cache and other prefixes, so an install must not edit it."""
    protected = {}
    try:
        for parent, _, names in os.walk(folder):
            for path in (Path(parent, name) for name in names):
                status = path.lstat()
                if stat.S_ISREG(status.st_mode) and status.st_nlink > 1 and status.st_mode & stat.S_IWUSR:
                    with suppress(PermissionError):  # Another user's, in a cache that a group shares.
                        path.chmod(status.st_mode & ~stat.S_IWUSR)
                        protected[path] = status
        yield
    finally:
        for path, status in protected.items():
            with suppress(FileNotFoundError, NotADirectoryError):
                if os.path.samestat(path.lstat(), status):
                    path.chmod(status.st_mode)
