"""Derives each check's status from its records, and says whether that status is stale."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar

from ..matrix.model import Combination
from .model import BUILD, PASSES, Record

NOT_RUN = "not-run"
UNFIT_ARCHITECTURE = ("gpu-too-old", "gpu-too-new", "gpu-not-covered")

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Row:
    """One check in one configuration. Without a record it has not run; a blocker says why not."""

    id: str
    check: str
    record: Record | None = None
    blocker: Record | None = None
    stale: bool = False
    peer: Record | None = field(default=None, compare=False)  # Tells the configuration of a check that never ran.

    @property
    def status(self) -> str:
        return self.record.status if self.record else NOT_RUN

    @property
    def basis(self) -> Record | None:
        return self.record or self.blocker


def group(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def deciding_record(records: Sequence[Record]) -> Record | None:
    """The record that stands for one check on one GPU architecture. Takes them oldest first."""
    current = None
    for record in records:
        if record.status != "built" and (current is None or _replaces(record, current)):
            current = record
    return current


def _replaces(newer: Record, older: Record) -> bool:
    if newer.status == "error":
        return older.status == "error"
    if newer.status == "compiled" and newer.cause in UNFIT_ARCHITECTURE and older.status == "failed":
        return True  # No GPU of that architecture can run the image, so the failure was not the combination's.
    if newer.status == "compiled":
        # No kernel ran, so it says nothing against what a GPU showed, for better or worse.
        return not (older.gpu and older.status in ("verified", "failed"))
    return True


def check_records(records: Sequence[Record]) -> list[Record]:
    """For each set of architectures, repaired or not: one record for each GPU architecture, or one without a GPU."""
    found: list[Record] = []
    for same_archs in group(records, lambda record: record.variant).values():
        gpu_archs: list[str | None] = [*sorted({record.gpu.arch for record in same_archs if record.gpu})]
        for arch in gpu_archs or [None]:
            current = deciding_record([each for each in same_archs if each.gpu is None or each.gpu.arch == arch])
            if current and not any(current is earlier for earlier in found):
                found.append(current)
    return found


def derive_rows(id: str, records: Sequence[Record], checks: Sequence[str], gates: Sequence[str]) -> list[Row]:
    """All rows of one combination. `checks` are those asked of it, which show even if they never ran."""
    configurations = group(records, lambda record: record.configuration).values()
    rows = [row for each in configurations for row in _configuration_rows(id, each, checks, gates)]
    return rows or [Row(id, check) for check in checks]


def _configuration_rows(id: str, records: list[Record], checks: Sequence[str], gates: Sequence[str]) -> list[Row]:
    by_check = group(records, lambda record: record.check)
    builds = by_check.pop(BUILD, [])
    build = next((each for each in reversed(builds) if each.status != "error"), builds[-1] if builds else None)
    blockers = [build] if build and build.status != "built" else []
    rows = [Row(id, BUILD, blocker) for blocker in blockers]
    if records[0].options.keys() - {"full"}:
        checks = []  # Patches and the sanitizer concern only some checks.
    for check in dict.fromkeys([*(gate for gate in gates if gate in by_check), *checks, *by_check]):
        found = check_records(by_check.get(check, []))
        own = [_row(id, record, blockers, by_check[check], build) for record in found]
        rows += own or [Row(id, check, blocker=blockers[0] if blockers else None, peer=records[-1])]
        if check in gates:
            blockers += [record for record in found if record.status == "failed"]
    return rows


def _row(id: str, record: Record, blockers: Sequence[Record], attempts: Sequence[Record], build: Record | None) -> Row:
    """A pass does not outlive a later failure of the build or the gate that it rests on."""
    for blocker in blockers:
        same_archs = not blocker.archs or not record.archs or sorted(blocker.archs) == sorted(record.archs)
        same_gpu = blocker.gpu is None or (record.gpu is not None and record.gpu.arch == blocker.gpu.arch)
        if blocker.status == "failed" and blocker.order > record.order and same_archs and same_gpu:
            return Row(id, record.check, blocker=blocker)
    # What a GPU showed outlasts a later run without one, but is no word on that run's image or wheel.
    later = [each for each in attempts if each.status == "compiled" and each.order > record.order]
    newest = next((each for each in reversed(later) if each.variant == record.variant), record)
    return Row(id, record.check, record, stale=_tested(newest) != _tested(record) or _is_replaced(record, build))


def _is_replaced(record: Record, build: Record | None) -> bool:
    """A full image's row says that the image holds the wheel, which a later one may not."""
    return bool(record.options.get("full") and build and build.status == "built" and build.subject != record.subject)


def _tested(record: Record) -> tuple[str | None, ...]:
    return record.keys.image, record.keys.compile


class CurrentKeys(Protocol):
    """The keys that a record would get if its step were done again now."""

    def recipe(self, combination: Combination, record: Record) -> str: ...

    def check(self, combination: Combination, record: Record) -> str | None:
        """None if there is no such check any more."""


def is_stale(record: Record, combination: Combination, current: CurrentKeys) -> bool:
    """A key that the record lacks cannot have changed."""
    if record.keys.recipe not in (None, current.recipe(combination, record)):
        return True
    return record.keys.check not in (None, current.check(combination, record))


def with_staleness(row: Row, combination: Combination, current: CurrentKeys) -> Row:
    if row.record and is_stale(row.record, combination, current):
        return replace(row, stale=True)
    return row


def without_renewed(rows: Sequence[Row]) -> list[Row]:
    """Leaves out a stale row once the check has ended with the same status under the other kind of headers.

    A check's default may have changed, and then running it again would never remove the stale row.
    """

    def outcome(record: Record) -> Hashable:
        return record.configuration, record.check, record.variant[:2], record.gpu and record.gpu.arch, record.status

    current = {outcome(row.record): row.record.order for row in rows if row.record and not row.stale}

    def is_renewed(record: Record) -> bool:
        return outcome(record) in current and current[outcome(record)] > record.order

    return [row for row in rows if not (row.stale and row.record and is_renewed(row.record))]


def last_passes(records: Iterable[Record]) -> list[Record]:
    """For each check whose last verdict is a pass: that, and what GPUs showed before. Takes records oldest first.

    An `error` is no verdict, so it takes nothing away.
    """
    verdicts = [each for each in records if each.status not in ("error", "built")]
    plain = [each for each in verdicts if each.subject.kind == "built" and not each.options]
    found = []
    for own in group(plain, lambda each: (each.configuration, each.check)).values():
        current = check_records([each for each in own if each.variant == own[-1].variant])
        if own[-1].status in PASSES:
            found += [*(each for each in current if each.status in PASSES and each is not own[-1]), own[-1]]
    return found
