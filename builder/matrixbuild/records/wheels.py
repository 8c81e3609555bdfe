"""The wheels that records name, kept in images/wheels by their hash."""

from pathlib import Path

from ..files import file_digest
from .model import Source, Wheel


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
