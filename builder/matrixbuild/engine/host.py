"""Runs a task on this machine itself."""

import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from tempfile import TemporaryDirectory

import psutil

from .process import LineSink
from .task import PYTHON_SETTINGS, Exit, Place, Task


class Host(Place):
    def locate(self, path: str, task: Task) -> str:
        for mount, real in {**task.readable, **task.writable}.items():
            if path == mount or path.startswith(mount + "/"):
                return f"{real.resolve()}{path.removeprefix(mount)}"
        return path

    def run(self, task: Task, on_line: LineSink) -> Exit:
        own = {
            name: ":".join(self.locate(part, task) for part in value.split(":"))
            for name, value in task.environment.items()
        }
        hidden = {} if task.gpu else {"CUDA_VISIBLE_DEVICES": ""}
        with TemporaryDirectory(prefix="matrixbuild-", ignore_cleanup_errors=True) as scratch:
            command = [self.locate(word, task) for word in task.command]
            variables = {**PYTHON_SETTINGS, **hidden, **own, "TMPDIR": scratch}
            return supervise(command, variables, scratch, task.timeout_seconds, on_line)


def supervise(
    command: Sequence[str], variables: Mapping[str, str], folder: str, timeout_seconds: float, on_line: LineSink
) -> Exit:
    """Ends the program and all that it started, at its time limit or on an interrupt."""
    expired = threading.Event()
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd=folder,
        env={**os.environ, **variables},
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:

        def expire() -> None:
            expired.set()
            _end_session(process.pid)

        timer = threading.Timer(timeout_seconds, expire)
        timer.start()
        try:
            for line in process.stdout or ():
                on_line(line.rstrip("\n"))
            code = process.wait()
        finally:
            timer.cancel()
            _end_session(process.pid)
    return Exit(code if code >= 0 else 128 - code, expired.is_set())


def _end_session(leader: int) -> None:
    """The whole session, because ninja and mpirun give each child a process group of its own."""
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getsid(pid) == leader:
                os.kill(pid, signal.SIGKILL)
