"""What a combination can take over from a relative: one that differs only in GCC or in added packages.

Pins are part of a build step's cache key, so a layer is shared only if it is given the very pins that it had then.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from ..errors import full_disk_as_fault
from ..files import digest, write_atomically
from ..locks.derive import asked_of
from ..locks.model import Packages
from ..matrix.model import Combination
from ..records.model import Record
from ..render.context import Pins
from .session import Session


class _Note(msgspec.Struct):
    tag: str
    pins: Pins


def family_of(session: Session, combination: Combination, base_content: str | None, latest_torch: str | None) -> str:
    return digest([asked_of(_common(combination), None, session.workspace.facts), base_content, latest_torch])[:24]


def relatives_packages(session: Session, combination: Combination, check: str) -> Packages | None:
    """What that check's requirements last came to for a relative."""

    def is_a_relatives(record: Record) -> bool:
        is_wanted = record.check == check and "check" in record.packages and record.id != combination.id
        return is_wanted and _common(record.combination) == _common(combination)

    record = None if session.options.upgrade else session.newest(is_a_relatives)
    return record.packages["check"] if record else None


def remember_pins(session: Session, family: str, gcc: str, tag: str, pins: Pins) -> None:
    with full_disk_as_fault():
        write_atomically(_note_path(session, family, gcc), msgspec.json.encode(_Note(tag, pins)))


def inherited_pins(session: Session, family: str, gcc: str, own: Pins) -> Pins | None:
    """Those of a relative on this engine, unless they are the build's own anyway."""
    same_gcc = _note_path(session, family, gcc)
    for path in (same_gcc, *sorted(same_gcc.parent.glob("*.json"))):
        with suppress(OSError, msgspec.MsgspecError):
            note = msgspec.json.decode(path.read_bytes(), type=_Note)
            if session.engine.image(note.tag):
                pins = note.pins if path == same_gcc else _with_own_compiler(note.pins, own)
                return None if pins == own else pins
    return None


def _common(combination: Combination) -> Combination:
    return replace(combination, gcc="", name=None, apt=(), pip=(), pins=())


def _with_own_compiler(theirs: Pins, own: Pins) -> Pins:
    files = {name: text for name, text in theirs.files.items() if name != "conda-gcc"}
    return replace(theirs, files=files | {name: text for name, text in own.files.items() if name == "conda-gcc"})


def _note_path(session: Session, family: str, gcc: str) -> Path:
    return session.workspace.images / ".work" / "pins" / family / f"gcc{gcc}.json"
