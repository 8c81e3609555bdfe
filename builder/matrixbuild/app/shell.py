"""`shell` enters the image or prefix that the last run in a folder made. This module works out the command too."""

import shlex
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

from ..engine.protocol import CommandLine, WholeEngine
from ..engine.user_container import keep_network, run_line, write_devcontainer
from ..run.options import RunOptions
from ..run.outcome import Outcome
from ..run.probe.gpu import GpuAccess
from ..util.errors import InputError
from ..util.files import digest, write_atomically
from .scope import Files


@dataclass(frozen=True)
class Request:
    files: Files
    command: tuple[str, ...] = ()


def command_line(request: Request) -> str:
    file = _last_command_file(request.files.workspace().root)
    if not file.is_file():
        raise InputError("Nothing has been built in this folder. Begin with: matrixbuild run --project DIR")
    return " ".join(filter(None, [file.read_text(encoding="utf-8"), shlex.join(request.command)]))


def shell(request: Request) -> int:
    """Returns the command's exit code."""
    line = command_line(request)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        line = line.replace(" run --rm -it ", " run --rm -i ", 1)
    return subprocess.call(["sh", "-c", line])


def remember(root: Path, line: str) -> None:
    with suppress(OSError):  # A read-only home folder must not fail a run.
        write_atomically(_last_command_file(root), line)


def _last_command_file(root: Path) -> Path:
    """Not in the folder itself, where someone else's repository could put any command."""
    return platformdirs.user_state_path("matrixbuild") / "shell" / digest(str(root))[:24]


@dataclass(frozen=True)
class ShellCommands:
    outcome: Outcome
    engine: WholeEngine
    options: RunOptions
    checkout: Path | None = None

    def line(self, tag: str) -> str:
        command_line = self.engine.command_line
        run = run_line(tag, checkout=self.checkout, program=command_line.program, **self._settings(tag))
        return " ".join([*command_line.assignments, run])

    def write_devcontainer(self, tag: str, folder: Path) -> Path:
        return write_devcontainer(folder, tag, checkout=self.checkout, **self._settings(tag))

    def _settings(self, tag: str) -> dict[str, Any]:
        access, engine = self.outcome.gpu_access.get(tag), self.engine
        return {
            "gpu": _gpu_flags(access, engine.command_line) if access else [],
            "host_network": not engine.traits.has_bridge,
            "selinux": engine.traits.has_selinux,
            "network": keep_network(self.options.network, self.options.cache),
            "rootless": engine.is_rootless,
        }


def _gpu_flags(access: GpuAccess, command_line: CommandLine) -> list[str]:
    """The GPU as the probes had it."""
    device = access.device
    is_one_of_many = device.id and (device.is_chosen or device.id.startswith("MIG-"))
    flags = command_line.flags_for(device) if is_one_of_many else command_line.gpu_flags()
    if access.has_older_driver:
        flags += [word for name, value in device.container_variables.items() for word in ("-e", f"{name}={value}")]
    return flags
