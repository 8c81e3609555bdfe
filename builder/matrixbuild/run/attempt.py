"""One try at one phase: its log, its progress and the record that it ends in."""

import re
import time
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timezone
from importlib.metadata import version
from typing import Any

from msgspec import structs

from ..diagnose.verdict import Verdict, judge, named
from ..engine.task import NOT_STARTED, Exit
from ..errors import MachineError
from ..records import store
from ..records.model import Phase, Record, Status, Subject, configuration_of
from ..stopping import raise_if_stopped
from .session import Session

JUDGED_LINES = 50_000

_BUILD_STAGE = re.compile(r"#\d+ (?:\[(\w[\w-]*) +\d+/\d+\]|(exporting) to image)")
_NINJA_COUNT = re.compile(r"\[(\d+)/(\d+)\] ")


class StepFailed(Exception):
    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.message)
        self.verdict = verdict
        self.cause = verdict.cause


class Attempt:
    def __init__(self, session: Session, step: str, check: str, phase: Phase, **fields: Any) -> None:
        self._session, self._step = session, step
        self._started = time.monotonic()
        self._id = fields["combination"].id
        self._stem = store.unique_stem(datetime.now(timezone.utc), check, phase)
        self.fields = {
            "id": self._id,
            "check": check,
            "phase": phase,
            "log": f"logs/{self._id}/{self._stem}.log",
            **fields,
        }
        self.lines: deque[str] = deque(maxlen=JUDGED_LINES)
        self._log = session.workspace.images / self.fields["log"]
        session.progress.step(self._id, step)

    @property
    def configuration(self) -> tuple[str, ...]:
        subject = self.fields.get("subject", Subject())
        return configuration_of(self._id, subject, self.fields["base"], self.fields.get("options", {}))

    def add_keys(self, **keys: str | None) -> None:
        self.fields["keys"] = structs.replace(self.fields["keys"], **keys)

    def add_packages(self, kind: str, own: dict[str, str]) -> None:
        if own:
            self.fields["packages"] = self.fields["packages"] | {kind: own}

    def reuse(self, record: Record) -> Record:
        """Ends the attempt with an earlier record in place of a new one."""
        self._session.progress.outcome(self._id, self._step, f"{record.status} (reused)")
        return record

    def write(self, line: str) -> None:
        with suppress(OSError):  # On a full disk the log gives way, so that the cause can still be recorded.
            self._log.parent.mkdir(parents=True, exist_ok=True)
            with self._log.open("a", encoding="utf-8") as log:
                log.write(line + "\n")
        self.lines.append(line)
        if stage := _BUILD_STAGE.match(line):
            self.detail(f"stage {stage[1]}" if stage[1] else "saving layers")
        elif count := _NINJA_COUNT.match(line):
            self.detail(f"{count[1]}/{count[2]} files compiled")

    def detail(self, text: str) -> None:
        self._session.progress.detail(self._id, self._step, text)

    @contextmanager
    def after(self, *waits: AbstractContextManager[None]) -> Iterator[None]:
        """Holds a turn or a share of the budget. Waiting for it is no part of the duration."""
        with ExitStack() as held:
            asked = time.monotonic()
            for each in waits:
                held.enter_context(each)
            self._started += time.monotonic() - asked
            yield

    def require_success(self, exit: Exit, downloads: bool = False) -> None:
        """Judges only the lines since the last call, so that a fault which passed is not blamed later."""
        lines = list(self.lines)
        self.lines.clear()
        if exit.code:
            raise StepFailed(self._verdict(exit, lines, downloads))

    def _verdict(self, exit: Exit, lines: list[str], downloads: bool) -> Verdict:
        if exit.timed_out:
            return named("timeout", "It was stopped at its time limit.", lines)
        if exit.out_of_memory:
            return named("out-of-memory", "The container ran out of memory.", lines)
        return judge(lines, exit.code, downloads or exit.code == NOT_STARTED, self._session.workspace.facts)

    def finish(self, status: Status, **fields: Any) -> Record:
        session = self._session
        values = self.fields | fields
        if not self._log.exists():
            values["log"] = None
        for name in ("excerpt", "evidence"):
            values[name] = [session.scrub(line) for line in values.get(name, [])]
        if status in ("failed", "error"):
            values["message"] = session.scrub(values["message"])
        record = Record(
            status=status,
            time=datetime.now(timezone.utc),
            duration=round(time.monotonic() - self._started, 1),
            tool_version=version("matrixbuild"),
            **values,
        )
        session.remember(self._stem, record)
        session.progress.outcome(self._id, self._step, status)
        return record

    def fail(self, error: MachineError | StepFailed) -> Record:
        raise_if_stopped()  # What the stop itself broke is no result.
        if isinstance(error, StepFailed):
            verdict = error.verdict
        else:
            self.write(f"error: {error}")
            verdict = replace(named(error.cause, str(error), list(self.lines)), status="error")
        return self.finish(
            verdict.status, cause=verdict.cause, message=verdict.message, fix=verdict.fix, excerpt=verdict.excerpt
        )
