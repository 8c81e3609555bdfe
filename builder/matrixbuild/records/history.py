"""The one way to ask what happened."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path

from . import store
from .index import Index, Stamp, Summary, stamp_of, summarise
from .model import Record
from .status import group


@dataclass(frozen=True)
class _Folder:
    stamp: Stamp
    summary: Summary
    problems: list[str]


class History:
    """The records under one folder, read when first asked for. Threads may share it.

    Records share their package lists, so never change one in place.
    """

    def __init__(self, folder: Path, index: Index | None = None) -> None:
        self._root, self._index = folder, index
        self._lock = threading.RLock()
        self._folders: dict[str, _Folder] = {}
        self._is_read = False
        self._by_id: dict[str | None, list[Record]] | None = None  # Under None are all.

    def relevant(self, id: str | None = None) -> list[Record]:
        """Those that can still bear on a status, staleness, a lock, publishing or reuse. Oldest first."""
        with self._lock:
            folders = self._read_folders()
            if self._by_id is None:
                records = store.oldest_first(one for each in folders.values() for one in each.summary.records.values())
                self._by_id = {None: records}
                self._by_id.update(group(records, lambda record: record.id).items())
            return list(self._by_id.get(id, []))

    def newest(self, wanted: Callable[[Record], bool], id: str | None = None) -> Record | None:
        """Errors are passed over, since they say nothing."""
        return next((each for each in reversed(self.relevant(id)) if each.status != "error" and wanted(each)), None)

    def everything(self, ids: Iterable[str]) -> list[Record]:
        """All records of these combinations, oldest first. It reads every one of their files."""
        wanted = set(ids)
        records: list[Record] = []
        for name, folder in self._read_folders().items():
            # A record's own id counts, whichever folder it was put in.
            if any(each.id in wanted for each in folder.summary.records.values()):
                read, _ = store.read(self._root / name, folder.summary.stamps)
                records += (each for each in read.values() if each.id in wanted)
        return store.oldest_first(records)

    def ids(self) -> list[str]:
        return list(dict.fromkeys(record.id for record in self.relevant()))

    @property
    def problems(self) -> list[str]:
        """Names each file that cannot be used, and a clock that cannot be right."""
        found = [problem for folder in self._read_folders().values() for problem in folder.problems]
        latest = max(self.relevant(), key=lambda each: each.time, default=None)
        if latest and latest.is_from_the_future:
            when = f"{latest.time.astimezone(timezone.utc):%Y-%m-%d %H:%M} UTC"
            found.append(f"A record of {latest.id} is dated {when}, so a clock is wrong. Failures are still shown.")
        return found

    def add(self, stem: str, record: Record) -> None:
        store.save(self._root, stem, record)
        self.refresh(record.id)

    def after(self, id: str, now: datetime) -> datetime | None:
        """What a new record needs, to come after all that are known whatever their clocks said."""
        latest = max((each.claimed_order for each in self.relevant(id)), default=now)
        return latest + timedelta(microseconds=1) if latest > now else None

    def take_in(self, files: Mapping[str, str]) -> list[Record]:
        """Adds another machine's record files, by path. Returns those that are new here."""
        new = store.take_in(self._root, files)
        for name in {path.partition("/")[0] for path in files} & set(store.folders_in(self._root)):
            self.refresh(name)
        return new

    def refresh(self, id: str | None = None) -> None:
        """Takes in what other processes wrote.

        Without an id it looks only into folders where a file has come or gone, and so misses one that was damaged.
        """
        with self._lock:
            if id is not None:
                self._look_into(id)
                return
            now = time.time_ns()
            for name in {*store.folders_in(self._root), *self._folders}:
                known = self._folders.get(name)
                if known is None or known.stamp is None or known.stamp != stamp_of(self._root / name, now):
                    self._look_into(name)
            self._is_read = True

    def _read_folders(self) -> dict[str, _Folder]:
        with self._lock:
            if not self._is_read:
                self.refresh()
            return dict(sorted(self._folders.items()))

    def _indexed(self, name: str) -> Summary:
        return self._index.read(name) if self._index else Summary()

    def _look_into(self, name: str) -> None:
        known = self._folders.get(name)
        earlier = known.summary if known else self._indexed(name)
        stamp = stamp_of(self._root / name, time.time_ns())  # First, so that a change meanwhile shows next time.
        summary, problems = summarise(self._root / name, earlier)
        self._folders[name] = _Folder(stamp, summary, problems)
        if known is None or summary is not earlier:
            self._by_id = None
        if self._index and summary != earlier:
            self._index.write(name, summary)
