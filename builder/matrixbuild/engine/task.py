"""One command to run, and the kinds of place that can run it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

LineSink = Callable[[str], None]

NOT_STARTED = 125  # As `docker run` has it.
PYTHON_SETTINGS = {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}


@dataclass(frozen=True)
class Task:
    """The command and the environment name files by their mount points."""

    command: Sequence[str]
    readable: Mapping[str, Path] = field(default_factory=dict)
    writable: Mapping[str, Path] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=dict)
    network: str = "none"
    gpu: bool = False
    timeout_seconds: float = 3600
    shm_size: str = "1g"


@dataclass(frozen=True)
class Exit:
    code: int
    timed_out: bool = False
    out_of_memory: bool = False


class Place(Protocol):
    def run(self, task: Task, on_line: LineSink) -> Exit: ...

    def locate(self, path: str, task: Task) -> str:
        """Where the running command finds a path that lies under one of the task's mount points."""
        return path
