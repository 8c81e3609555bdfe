"""The list of released images, kept in the registry beside them. Its format is a promise: docs/publishing.md."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from ..errors import MachineError
from ..matrix.model import Combination
from ..records.model import Gpu
from ..shapes import Arch, Digest
from . import artifacts
from .repository import Manifest, Repository

TAG = "catalogue"
KIND = "application/vnd.matrixbuild.catalogue.v1+json"
FILE = "catalogue.json"


class Pass(Struct, frozen=True):
    check: str
    status: Literal["verified", "compiled"]
    archs: list[Arch]
    gpu: Gpu | None


class Entry(Struct, frozen=True, kw_only=True):
    tag: Annotated[str, Meta(pattern=r"^\w[\w.-]{0,127}\Z")]
    digest: Digest
    content: str
    combination: Combination
    base: str
    full: bool
    level: Literal["verified", "compiled"]
    time: Annotated[datetime, Meta(tz=True)]
    versions: dict[str, str]
    passes: list[Pass]


class _Catalogue(Struct, kw_only=True):
    format: Literal[1] = 1
    images: list[Entry]


def read_catalogue(repository: Repository) -> list[Entry]:
    if repository.manifest(TAG) is None:
        return []
    try:
        return msgspec.json.decode(artifacts.download(repository, TAG).get(FILE, b""), type=_Catalogue).images
    except msgspec.MsgspecError as error:
        message = f"{repository.address}:{TAG} is damaged, or needs a newer matrixbuild: {error}"
        raise MachineError(message, "registry") from None


def upload_catalogue(repository: Repository, entries: Iterable[Entry]) -> Manifest:
    listed = _Catalogue(images=sorted(entries, key=lambda entry: entry.tag))
    return artifacts.upload(repository, KIND, {FILE: msgspec.json.encode(listed)})
