"""Finds the images and wheels that records name, and the other folders that use those images."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from ..util.files import digest, file_digest, write_atomically
from .model import Record, Source, Wheel

REPOSITORIES = {"nvidia": "matrixbuild", "portable": "matrixbuild-portable", "custom": "matrixbuild-custom"}
CHECK_REPOSITORY = "matrixbuild-check"  # An image with one check's system packages on top.
PREFIX = "prefix"  # Stands where the kind of a base would, in the name of a lock.


def lock_kind(build: Record) -> str:
    return build.base.kind if build.base else PREFIX


def name_of(build: Record) -> str:
    return f"{build.id}-full" if build.options.get("full") else build.id


def tag_of(build: Record) -> str:
    assert build.base
    owner = f"-{build.keys.owner}" if build.keys.owner else ""
    return f"{REPOSITORIES[build.base.kind]}:{name_of(build)}{owner}"


def wheel_path(images: Path, wheel: Wheel) -> Path:
    return images / "wheels" / wheel.sha256 / Path(wheel.name).name


def is_intact(images: Path, wheel: Wheel) -> bool:
    path = wheel_path(images, wheel)
    return path.is_file() and file_digest(path) == wheel.sha256


def source_path(images: Path, wheel: Wheel, source: Source, name: str) -> Path:
    return wheel_path(images, wheel).with_name(f"{source.sha256}-{name}")


def kept_source(images: Path, wheel: Wheel, source: Source) -> Path | None:
    beside = wheel_path(images, wheel).parent.glob(f"{source.sha256}-*")
    return next((path for path in beside if file_digest(path) == source.sha256), None)


def claim(root: Path, id: str) -> None:
    with suppress(OSError):  # A read-only home folder must not stop a run.
        if not _file(root, id).exists():
            write_atomically(_file(root, id), os.fsencode(root))


def release(root: Path, id: str) -> None:
    with suppress(OSError):
        _file(root, id).unlink()


def claimants(id: str) -> list[Path]:
    """The folders that have run it and not been cleaned since."""
    found = []
    for path in sorted(_folder().glob(f"{digest(id)[:16]}-*")):
        with suppress(OSError):  # Another `clean` may release it meanwhile.
            found.append(Path(os.fsdecode(path.read_bytes())))
    return found


def _file(root: Path, id: str) -> Path:
    return _folder() / f"{digest(id)[:16]}-{digest(str(root))[:16]}"


def _folder() -> Path:
    # Not in the cache, which each folder may choose for itself.
    return platformdirs.user_state_path("matrixbuild") / "claims"


def patch_file(images: Path, sha256: str) -> Path:
    return images / ".work" / "patches" / f"{sha256[:12]}.patch"
