"""Runs a task in a prefix on this machine, with bubblewrap or without it. Neither passes on the caller's variables."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ..util.errors import full_disk_as_fault
from ..util.process import Exit, LineSink, supervise
from ..util.scratch import scratch_folder
from .task import PYTHON_SETTINGS, Host, Place, Task

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/sys")
# Where a machine keeps its own toolkits, and on some systems its home folders.
MASKED = ("/usr/local", "/usr/home")
# Builds name paths such as /usr/include/eigen3, so the prefix's headers take the place of the machine's.
SYSTEM_HEADERS = "/usr/include"
DRIVER_LIBRARY = re.compile(r"lib(cuda|nvidia-[\w-]+|nvcuvid|nvoptix|dxcore)\.so\.")
MORE_PATH = "MATRIXBUILD_PATH"  # In a task's environment, a folder for the end of PATH.
GPU_VARIABLES = ("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER")


@dataclass(frozen=True)
class Sandbox(Place):
    """It shows the system's programs and the prefix, both read-only, and what the task mounts."""

    prefix: Path
    variables: Mapping[str, str]
    scratch: Path  # Temporary folders are made in it.
    bubblewrap: str | None  # Without it, the task can reach all that the user can.
    hidden: Path | None = None  # A folder inside the prefix.

    def locate(self, path: str, task: Task) -> str:
        # On a cluster, the prefix may well lie under /work, which is also a mount point.
        return path if self.bubblewrap or Path(path).is_relative_to(self.prefix) else Host().locate(path, task)

    def run(self, task: Task, on_line: LineSink) -> Exit:
        with full_disk_as_fault(), scratch_folder(self.scratch) as temporary:
            (temporary / "home").mkdir()
            driver = _driver_files() if task.gpu else {}
            readable = {**task.readable, **{f"/driver/{name}": path for name, path in driver.items()}}
            own = {"HOME": "/tmp/home", "TMPDIR": "/tmp", **task.environment}
            if driver:
                own |= {"LD_LIBRARY_PATH": "/driver", MORE_PATH: "/driver"}
            task = replace(task, readable=readable, writable={"/tmp": temporary, **task.writable}, environment=own)
            if self.bubblewrap:
                command = [self.bubblewrap, *self._flags(task), *task.command]
            else:
                task = self._with_real_paths(task, temporary, driver)
                command = list(task.command)
            inherited = {name: os.environ[name] for name in GPU_VARIABLES if name in os.environ}
            variables = {**self.variables, **PYTHON_SETTINGS, **task.visible_devices, **task.environment}
            if more := variables.pop(MORE_PATH, None):
                variables["PATH"] += f":{more}"
            return supervise(["env", *command], variables, str(temporary), task.timeout_seconds, on_line, inherited)

    def _flags(self, task: Task) -> Iterator[str]:
        yield from ("--unshare-all", "--die-with-parent", "--proc", "/proc", "--dev", "/dev")
        if task.network != "none":  # Otherwise root's installs would write to read-only files that the cache shares.
            yield from ("--cap-drop", "ALL")
        for folder in SYSTEM:
            yield from ("--ro-bind-try", folder, folder)
        for folder in filter(os.path.isdir, MASKED):
            yield from ("--tmpfs", os.path.realpath(folder))
        if task.network != "none":
            resolver = os.path.realpath("/etc/resolv.conf")
            yield from ("--share-net", "--ro-bind-try", resolver, resolver)
        for device in (*Path("/dev").glob("nvidia*"), *Path("/dev").glob("dxg")) if task.gpu else ():
            yield from ("--dev-bind", str(device), str(device))
        mounts = {str(self.prefix): ["--ro-bind", str(self.prefix)]}
        if (self.prefix / "include").is_dir() and Path(SYSTEM_HEADERS).is_dir():
            mounts[SYSTEM_HEADERS] = ["--ro-bind", str(self.prefix / "include")]
        mounts |= {str(self.hidden): ["--tmpfs"]} if self.hidden else {}
        mounts |= {target: ["--ro-bind", str(path.resolve())] for target, path in task.readable.items()}
        mounts |= {target: ["--bind", str(path.resolve())] for target, path in task.writable.items()}
        for target in sorted(mounts, key=len):  # A folder before what lies in it.
            yield from (*mounts[target], target)
        yield from ("--chdir", "/tmp", "--")

    def _with_real_paths(self, task: Task, temporary: Path, driver: Mapping[str, Path]) -> Task:
        """A mount inside another becomes a link."""
        if driver:
            (temporary / "driver").mkdir()
            task = replace(task, writable={**task.writable, "/driver": temporary / "driver"})
        outer = replace(task, readable={})
        for target, path in task.readable.items():
            if target != (located := self.locate(target, outer)):
                link = Path(located)
                link.rmdir() if link.is_dir() else link.unlink(missing_ok=True)
                link.symlink_to(path.resolve())
        variables = {
            name: ":".join(self.locate(part, task) for part in value.split(":"))
            for name, value in task.environment.items()
        }
        return replace(task, command=[self.locate(word, task) for word in task.command], environment=variables)


def _driver_files() -> dict[str, Path]:
    """Notebook services, WSL2 and some clusters keep the driver where only PATH and LD_LIBRARY_PATH lead to it."""
    files = {"nvidia-smi": Path(program)} if (program := shutil.which("nvidia-smi")) else {}
    named = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    for folder in map(Path, filter(None, [*named, "/usr/local/nvidia/lib64"])):
        if folder.name != "stubs" and os.path.isfile(folder / "libcuda.so.1"):  # noqa: PTH113  It may be unreadable.
            libraries = (each for each in folder.iterdir() if DRIVER_LIBRARY.match(each.name) and each.is_file())
            return files | {each.name: each for each in libraries}
    return files
