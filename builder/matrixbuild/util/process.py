"""Runs a host program, streaming its lines, and ends it at its time limit or when the run is stopped."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from .stopping import raise_if_stopped, watched

LOOK_SECONDS = 0.25
KEEPALIVE_BYTES = 4096  # An idle connection moves fewer in minutes.

LineSink = Callable[[str], None]


@dataclass(frozen=True)
class Exit:
    code: int
    timed_out: bool = False
    out_of_memory: bool = False


def stream(command: Sequence[str], on_line: LineSink, variables: Mapping[str, str]) -> int:
    """For a tool, which is asked to end, so that it can clean up."""
    return _follow(_start(command, {**os.environ, **variables}), _terminate, on_line, float("inf")).code


def capture(
    command: Sequence[str], environment: Mapping[str, str], folder: Path, timeout_seconds: float = float("inf")
) -> subprocess.CompletedProcess[bytes]:
    """For a tool whose output is its answer. It gets this environment and no other."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, cwd=folder, env=environment) as process:
        try:
            with watched(lambda: _terminate(process), timeout_seconds) as expired:
                out, errors = process.communicate()
        finally:
            _terminate(process)
    if expired.is_set():
        raise subprocess.TimeoutExpired(command, timeout_seconds)
    return subprocess.CompletedProcess(command, process.returncode, out, errors)


def capture_while_active(
    command: Sequence[str],
    environment: Mapping[str, str],
    folder: Path,
    keep_terminal: bool,
    idle_limit: float,
    report: Callable[[bytes, float, float], None],
) -> subprocess.CompletedProcess[bytes]:
    """For a download, which may take any time while it prints or moves data.

    `report` gets the standard error so far, the seconds in all, and the seconds since the last activity.
    """
    raise_if_stopped()
    started = active = time.monotonic()
    printed = moved = 0
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=folder,
        env=environment,
        start_new_session=not keep_terminal,
    ) as process:
        try:
            while True:
                had_ended = process.poll() is not None
                try:
                    out, errors = process.communicate(timeout=LOOK_SECONDS)
                    break
                except subprocess.TimeoutExpired as so_far:
                    out, errors = so_far.stdout or b"", so_far.stderr or b""
                if had_ended:  # Something that it left running, such as a shared ssh connection, holds the pipes.
                    break
                raise_if_stopped()
                now, total = time.monotonic(), _bytes_moved(process)
                if len(out) + len(errors) > printed or abs(total - moved) > KEEPALIVE_BYTES:
                    active, printed, moved = now, len(out) + len(errors), total
                if now - active > idle_limit:
                    raise subprocess.TimeoutExpired(command, idle_limit)
                report(errors, now - started, now - active)
        finally:
            _terminate(process)
    return subprocess.CompletedProcess(command, process.returncode, out, errors)


def supervise(
    command: Sequence[str],
    variables: Mapping[str, str],
    folder: str,
    timeout_seconds: float,
    on_line: LineSink,
    inherited: Mapping[str, str] = os.environ,
) -> Exit:
    """For a check, of which nothing may stay running."""
    return _follow(_start(command, {**inherited, **variables}, folder), _kill_session, on_line, timeout_seconds)


def _start(
    command: Sequence[str], variables: Mapping[str, str], own_folder: str | None = None
) -> subprocess.Popen[str]:
    return subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd=own_folder,
        env=variables,
        encoding="utf-8",
        errors="replace",
        start_new_session=own_folder is not None,
    )


def _follow(
    process: subprocess.Popen[str], end: Callable[[subprocess.Popen[str]], None], on_line: LineSink, seconds: float
) -> Exit:
    with process:
        try:
            with watched(lambda: end(process), seconds) as expired:
                for line in process.stdout or ():
                    on_line(line.rstrip("\n"))
                code = process.wait()
        finally:
            end(process)
    return Exit(code if code >= 0 else 128 - code, expired.is_set())


def _bytes_moved(process: subprocess.Popen[bytes]) -> int:
    """What it and its children have read and written, on systems that count that."""
    total = 0
    with suppress(psutil.Error):
        parent = psutil.Process(process.pid)
        for each in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error, AttributeError, OSError, ValueError):
                counters = each.io_counters()
                total += counters.read_chars + counters.write_chars
    return total


def _terminate(process: subprocess.Popen[Any]) -> None:
    """With its children, as Ctrl-C would: `docker` runs buildx as one."""
    with suppress(psutil.Error):
        if process.poll() is None:
            parent = psutil.Process(process.pid)
            for each in (parent, *parent.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    each.terminate()


def _kill_session(process: subprocess.Popen[str]) -> None:
    """The whole session, because ninja and mpirun give each child a process group of its own."""
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getsid(pid) == process.pid:
                os.kill(pid, signal.SIGKILL)
