"""Programs from conda-forge that work in an environment but are no part of it. They are fetched once, and mounted."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import msgspec
from msgspec import Struct

from ..checks.binaries import Binary, CondaBuild
from ..engine.protocol import Engine
from ..engine.task import Task
from ..util.files import digest
from ..util.git import without_login
from ..util.process import LineSink
from .attempt import Attempt
from .environment import Environment
from .options import INSTALLER, Downloads
from .scheduler import Mutexes


@dataclass(frozen=True)
class Tool:
    name: str
    packages: tuple[str, ...]
    otherwise: str  # What it means to go without it.


class CondaForge(Protocol):
    @property
    def tools_folder(self) -> Path: ...

    def install(self, folder: Path, packages: Sequence[str], environment: Environment) -> bool:
        """Into a folder of `tools_folder`."""

    def search(
        self, package: str, environment: Environment, on_line: LineSink, work: Path
    ) -> list[CondaBuild] | None: ...

    def unpack(self, binary: Binary, environment: Environment, on_line: LineSink, work: Path) -> bool:
        """That one build goes into work/prefix, and any CUDA runtime that it brings into work/prefix/runtime."""


@dataclass(frozen=True)
class Tools:
    conda: CondaForge
    downloads: Downloads
    mutexes: Mutexes
    _unavailable: set[Tool] = field(default_factory=set)

    def folder(self, tool: Tool, environment: Environment, attempt: Attempt, may_fetch: bool = True) -> Path | None:
        """No verdict waits for a tool: without it, the compile goes on."""
        if not environment.record.packages.get("conda"):  # Then the image has no installer for it.
            return None
        folder = self.conda.tools_folder / f"{tool.name}-{digest(tool.packages)[:8]}"
        done = folder / "installed"
        if not may_fetch:
            return folder if done.exists() else None
        with attempt.after(self.mutexes.among_runs(self._lock, tool.name)):
            if not done.exists() and tool not in self._unavailable and not self.downloads.offline:
                shutil.rmtree(folder, ignore_errors=True)
                if self.conda.install(folder, tool.packages, environment):
                    done.touch()
                else:
                    self._unavailable.add(tool)
                    attempt.notice(f"{tool.name} could not be fetched from conda-forge, so {tool.otherwise}.")
        return folder if done.exists() else None

    def search(self, package: str, environment: Environment, attempt: Attempt, work: Path) -> list[CondaBuild] | None:
        with attempt.after(self.mutexes.among_runs(self._lock, "conda-forge's packages")):
            return self.conda.search(package, environment, attempt.write, work)

    def unpack(self, binary: Binary, environment: Environment, attempt: Attempt, work: Path) -> bool:
        with attempt.after(self.mutexes.among_runs(self._lock, "conda-forge's packages")):
            return self.conda.unpack(binary, environment, attempt.write, work)

    @property
    def _lock(self) -> Path:
        return self.conda.tools_folder.with_suffix(".lock")


SEARCH = 'HOME=/work CONDA_PKGS_DIRS=/downloads/conda micromamba search --json --no-rc --override-channels \
--channel "${CONDA_MIRROR:-conda-forge}" "$0" >/work/builds.json'
# The build is fetched by its address, because the solver would insist on conda's own torch.
FETCH = """printf "@EXPLICIT\\n%s\\n" "${CONDA_MIRROR:-$0}/$1" >/tmp/explicit.txt
HOME=/work CONDA_PKGS_DIRS=/work/packages micromamba create --yes --no-rc --root-prefix /work/mamba \
--prefix /work/prefix --file /tmp/explicit.txt"""


class _Builds(Struct):
    pkgs: list[CondaBuild] = []


class _Search(Struct):
    result: _Builds


@dataclass(frozen=True)
class ImagesMicromamba(CondaForge):
    engine: Engine
    downloads: Downloads

    @property
    def tools_folder(self) -> Path:
        return self.downloads.cache / "packages" / "tools"

    def install(self, folder: Path, packages: Sequence[str], environment: Environment) -> bool:
        return self._run(["conda", f"/downloads/{folder.name}", *packages], environment, lambda _: None, {})

    def search(self, package: str, environment: Environment, on_line: LineSink, work: Path) -> list[CondaBuild] | None:
        if not self._run(["run-system", "sh", "-c", SEARCH, package], environment, on_line, {"/work": work}):
            return None
        return msgspec.json.decode((work / "builds.json").read_bytes(), type=_Search).result.pkgs

    def unpack(self, binary: Binary, environment: Environment, on_line: LineSink, work: Path) -> bool:
        channel, platform, _ = binary.address.rsplit("/", 2)
        file = f"{platform}/{binary.file}" + (f"#{binary.sha256}" if binary.sha256 else "")
        installs = [["run-system", "sh", "-c", FETCH, without_login(channel), file]]
        if binary.own_cuda:
            installs.append(["conda", "/work/prefix/runtime", "--no-deps", f"cuda-cudart_linux-64={binary.own_cuda}"])
        return all(self._run(each, environment, on_line, {"/work": work}) for each in installs)

    def _run(
        self, arguments: Sequence[str], environment: Environment, on_line: LineSink, writable: Mapping[str, Path]
    ) -> bool:
        self.tools_folder.mkdir(parents=True, exist_ok=True)
        task = Task(
            ["/bin/sh", "/setup/install.sh", *arguments],
            readable={"/setup/install.sh": INSTALLER, **self.downloads.secret_mounts},
            writable={"/downloads": self.tools_folder, **writable},
            network=self.downloads.container_network(self.engine),
            timeout_seconds=900,
        )
        return not environment.place.run(task, on_line).code
