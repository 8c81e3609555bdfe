"""The shapes of the values in facts, check definitions and records. They reach Dockerfiles, so they are plain."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from msgspec import Meta, Struct, ValidationError, convert

from .errors import InputError
from .matrix.values import APT_PACKAGE, NAME, RANGE

Number = Annotated[str, Meta(pattern=r"^[0-9]+(\.[0-9]+){0,2}\Z")]
Arch = Annotated[str, Meta(pattern=r"^[0-9]+\.[0-9][af]?(\+PTX)?\Z")]
Variant = Annotated[str, Meta(pattern=r"^cu[0-9]{2,3}\Z")]
Digest = Annotated[str, Meta(pattern=r"^sha256:[0-9a-f]{64}\Z")]
Word = Annotated[str, Meta(pattern=rf"^{NAME}\Z")]
Specifier = Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9._<>=!,*-]*\Z")]
Range = Annotated[str, Meta(pattern=rf"^{RANGE}\Z")]
AptPackage = Annotated[str, Meta(pattern=rf"^{APT_PACKAGE}\Z")]

Shape = TypeVar("Shape")


class Strict(Struct, forbid_unknown_fields=True):
    pass


def read_as(shape: type[Shape], data: Any, path: Path) -> Shape:
    """YAML is read as text throughout, so this also turns text into the numbers and flags that a shape asks for."""
    try:
        return convert(data, shape, strict=False)
    except ValidationError as error:
        raise InputError(f"{path}: {error}.") from None
