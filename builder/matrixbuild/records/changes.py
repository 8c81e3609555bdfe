"""What newly fails or passes, and which packages changed since the last pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from .artifacts import name_of
from .model import APT_SOURCES, BUILD, PASSES, Record
from .status import group

Kind = Literal["newly-failing", "newly-passing", "still-failing", "never-passed", "no-verdict"]
ShortfallKind = Literal["failed", "error", "not-run", "not-probed", "expected"]


@dataclass(frozen=True)
class Shortfall:
    """Something that a run was to show, and did not. Only an `expected` one is no fault."""

    kind: ShortfallKind
    image: str
    check: str
    cause: str | None = None
    message: str | None = None

    @classmethod
    def of(cls, kind: ShortfallKind, record: Record) -> "Shortfall":
        return cls(kind, name_of(record), record.check, record.cause, record.message)


@dataclass(frozen=True)
class Drift:
    kind: str  # pip, conda, apt, check, base or source.
    name: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Change:
    kind: Kind
    record: Record
    last_pass: Record | None = None

    @property
    def drift(self) -> list[Drift]:
        """A build that failed measured nothing, so then only the base can be compared."""
        if self.last_pass is None:
            return []
        before, after = _inputs(self.last_pass), _inputs(self.record)
        names = sorted(before.keys() | after.keys() if self.record.packages else after.keys())
        return [
            Drift(*name, before.get(name), after.get(name)) for name in names if before.get(name) != after.get(name)
        ]


def _inputs(record: Record) -> dict[tuple[str, str], str]:
    lists = {kind: packages for kind, packages in record.packages.items() if kind != APT_SOURCES}
    found = {(kind, name): each for kind, packages in lists.items() for name, each in packages.items()}
    if record.base and record.base.content:
        found["base", record.base.image] = (record.base.digest or record.base.content)[:19]
    if source := record.source:
        found["source", source.package] = f"{source.version} {(source.commit or source.sha256 or '')[:12]}".strip()
    return found | {("patch", name): sha256[:12] for name, sha256 in record.patches.items()}


def _passed(record: Record) -> bool:
    return record.status in PASSES or (record.status, record.check) == ("built", BUILD)


def changes(records: Sequence[Record], since: datetime | None) -> list[Change]:
    """Takes records oldest first. Compares each check with how it stood at `since`, else with its verdict before."""
    # An unfit GPU, and a wheel that awaits its probe, say nothing either way.
    relevant = (each for each in records if each.status in ("failed", "error") or (_passed(each) and not each.cause))
    lines = group(relevant, lambda r: (r.configuration, r.check, r.variant, r.gpu and r.gpu.arch))
    return [change for line in lines.values() for change in _changes(line, since)]


def _changes(line: list[Record], since: datetime | None) -> list[Change]:
    found = []
    if line[-1].status == "error" and (since is None or line[-1].time >= since):
        found.append(Change("no-verdict", line[-1]))
    verdicts = [each for each in line if each.status != "error"]
    if not verdicts:
        return found
    now = verdicts[-1]
    earlier = [each for each in verdicts if min(each.time, each.order) < since] if since else verdicts[:-1]
    last_pass = next(filter(_passed, reversed(verdicts)), None)
    if _passed(now):
        if earlier and not _passed(earlier[-1]):
            found.append(Change("newly-passing", now))
        return found
    is_new = earlier and _passed(earlier[-1])
    return [
        *found,
        Change("newly-failing" if is_new else "still-failing" if last_pass else "never-passed", now, last_pass),
    ]
