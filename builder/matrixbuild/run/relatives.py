"""Lets a build share the layers of a relative: an image that differs only in GCC or in added packages.

Pins are part of a step's cache key, so a step is shared only if it is given the very pins that it had then.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from ..errors import full_disk_as_fault
from ..files import digest, write_atomically
from ..locks.derive import asked_of
from ..matrix.model import Combination
from ..render.context import Pins
from .session import Session


class _Note(msgspec.Struct):
    tag: str
    pins: Pins


def family_of(session: Session, combination: Combination, base_content: str | None, latest_torch: str | None) -> str:
    asked = asked_of(replace(combination, gcc="", apt=(), pip=(), pins=()), None, session.workspace.facts)
    return digest([asked, base_content, latest_torch])[:24]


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


def _with_own_compiler(theirs: Pins, own: Pins) -> Pins:
    files = {name: text for name, text in theirs.files.items() if name != "conda-gcc"}
    return replace(theirs, files=files | {name: text for name, text in own.files.items() if name == "conda-gcc"})


def _note_path(session: Session, family: str, gcc: str) -> Path:
    return session.workspace.images / ".work" / "pins" / family / f"gcc{gcc}.json"
