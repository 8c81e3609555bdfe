"""An environment is an image, a prefix or a host in which checks run. This module also measures what one holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol, TypeVar

from msgspec import Struct, json

from ..checks.model import RUNTIME, FittedCheck
from ..engine.task import PYTHON_VARIABLE, Device, Place, Task
from ..records.model import Record
from ..util.process import Exit, LineSink
from ..workspace.locks import Lock
from .attempt import Attempt
from .scheduler import Scheduler

Answer = TypeVar("Answer")
MEASURE_SECONDS = 900


class Measurement(Struct):
    """What templates/runtime/measure.py writes."""

    python: str
    prefix: str
    versions: dict[str, str]
    packages: dict[str, dict[str, str]]
    compiler_inputs: str


@dataclass(frozen=True)
class Environment:
    name: str  # An image's tag, or what the user called it.
    place: Place
    record: Record  # Of its build, or of its measurement.
    lock: Lock | None = None

    @property
    def content(self) -> str | None:
        return self.record.subject.content

    @property
    def is_built_here(self) -> bool:
        return self.record.subject.kind in ("built", "prefix")

    @property
    def is_full(self) -> bool:
        return bool(self.record.options.get("full"))


@dataclass(frozen=True)
class CheckEnvironment:
    """An environment, with what one check needs on top."""

    place: Place
    python: tuple[str, ...] = ("python",)
    mounts: Mapping[str, Path] = field(default_factory=dict)
    python_path: tuple[str, ...] = ()
    writable: Mapping[str, Path] = field(default_factory=dict)


class Installer(Protocol):
    def prepare(self, environment: Environment, fitted: FittedCheck, attempt: Attempt) -> CheckEnvironment:
        """Provides a check's own packages, and notes in the attempt which those are."""


@dataclass(frozen=True)
class ExistingPlace(Place):
    """A place whose layout is not matrixbuild's, so that each task must first find its Python and toolkit."""

    inner: Place
    python: str | None

    def locate(self, path: str, task: Task) -> str:
        return self.inner.locate(path, task)

    def run(self, task: Task, on_line: LineSink) -> Exit:
        # enter.sh puts these before the place's own PYTHONPATH, which they would otherwise replace.
        variables = dict(task.environment)
        folders = [folder for folder in variables.pop("PYTHONPATH", "").split(":") if folder != "/runtime"]
        variables |= {"MATRIXBUILD_PACKAGES": ":".join(folders), PYTHON_VARIABLE: self.python or ""}
        command = ["sh", "/runtime/enter.sh", *task.command]
        return self.inner.run(replace(task, command=command, environment=variables), on_line)


@dataclass(frozen=True)
class Question:
    """A script of templates/runtime that answers in JSON."""

    script: str
    timeout_seconds: float
    gpu: Device | None = None
    variables: Mapping[str, str] = field(default_factory=dict)


MEASURE = Question("measure.py", MEASURE_SECONDS)


def ask(
    question: Question, place: Place, shape: type[Answer], scheduler: Scheduler, on_line: LineSink
) -> tuple[Exit, Answer | None]:
    with scheduler.work_folder() as work:
        task = Task(
            ["python", f"/runtime/{question.script}", "/work/answer.json"],
            readable={"/runtime": RUNTIME},
            writable={"/work": work},
            environment=question.variables,
            gpu=question.gpu,
            timeout_seconds=question.timeout_seconds,
        )
        exit = place.run(task, on_line)
        return exit, None if exit.code else json.decode((work / "answer.json").read_bytes(), type=shape)


def listed_packages(folder: Path) -> dict[str, str]:
    """From the list that uv left there."""
    return {each["name"]: each["version"] for each in json.decode((folder / "packages.json").read_bytes())}
