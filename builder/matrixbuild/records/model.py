"""The stored record. Its format is a promise: docs/records.md describes it."""

from datetime import datetime, timedelta, timezone
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from ..matrix.extensions import Headers
from ..matrix.model import Combination
from ..matrix.shapes import Arch, Word
from ..util.findings import Finding, Severity

FORMAT = 1
BUILD = "build"  # Stands where a check's name would, in the records of an image's own build.
APT_SOURCES = "apt-source"  # The key of `packages` that maps a system package to its source package.

Phase = Literal["build", "compile", "probe"]
# `built` says that a build or compile made its image or wheel. It is no verdict on a check.
Status = Literal["built", "verified", "compiled", "failed", "unsupported", "error"]
PASSES = ("verified", "compiled")
CLOCK_TOLERANCE = timedelta(minutes=5)
_LONG_AGO = timedelta(days=365_000)


class Subject(Struct, frozen=True):
    kind: Literal["built", "image", "host", "prefix"] = "built"
    name: str | None = None
    content: str | None = None


class BaseImage(Struct, frozen=True):
    kind: Literal["nvidia", "portable", "custom"]
    image: str
    content: str | None = None
    digest: str | None = None  # In its registry.


class Gpu(Struct, frozen=True):
    name: str
    arch: Arch
    driver: str


class Source(Struct, frozen=True):
    package: str
    version: str
    sha256: str | None = None
    commit: str | None = None
    origin: str | None = None  # Who made the binary, if nothing was compiled. Then `sha256` is that of its `file`.
    file: str | None = None


class Repair(Struct, frozen=True):
    name: str
    file: str
    line: int
    why: str


class Wheel(Struct, frozen=True):
    name: str
    sha256: Word


class Problem(Struct, frozen=True):
    """Something in an entry point's way."""

    cause: str
    message: str
    place: str = ""  # The project's file and line.
    severity: Severity = "error"
    name: str = ""  # The outside name that the code uses there.
    module: str = ""  # The module that is not installed.
    packages: tuple[str, ...] = ()  # Those of which another release might not have the problem.


class EntryResult(Struct, frozen=True):
    path: str
    command: str
    is_optional: bool = False
    reached: str | None = None  # "its imports" or "--help".
    stopped_for: str | None = None  # Such as "a GPU". It is no failure.
    problems: tuple[Problem, ...] = ()

    @property
    def starts(self) -> bool:
        return self.reached is not None and all(each.severity != "error" for each in self.problems)


class Keys(Struct, frozen=True):
    # These two need no engine, so `results` can tell that a row is stale.
    recipe: str | None = None
    check: str | None = None
    # These decide what is redone.
    request: str | None = None
    image: str | None = None
    compiler_inputs: str | None = None
    compile: str | None = None
    probe: str | None = None
    parent: str | None = None  # Of a full image: the content of the image that it was made from.
    owner: str | None = None  # Of a full image with a project's or a matrix's own extensions: it ends the tag.


class Record(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    id: str
    combination: Combination
    check: str
    phase: Phase
    status: Status
    cause: str | None = None
    message: str | None = None
    fix: str | None = None
    excerpt: list[str] = []
    evidence: list[str] = []
    time: Annotated[datetime, Meta(tz=True)]
    duration: float
    tool_version: str
    subject: Subject = Subject()
    base: BaseImage | None = None
    options: dict[str, Any] = {}
    archs: list[Arch] = []
    gpu: Gpu | None = None
    source: Source | None = None
    patches: dict[str, str] = {}
    wheel: Wheel | None = None
    keys: Keys = Keys()
    log: str | None = None
    versions: dict[str, str] = {}
    packages: dict[str, dict[str, str]] = {}
    findings: list[Finding] = []
    repairs: list[Repair] | None = None  # None if none were looked for.
    headers: Headers = "full"
    entry_points: list[EntryResult] = []
    # Set where its writer knew a record with a later time than its own: just past that time.
    after: Annotated[datetime, Meta(tz=True)] | None = None

    @property
    def variant(self) -> tuple[tuple[str, ...], bool, Headers]:
        """Within a configuration, each has a status of its own."""
        return tuple(sorted(self.archs)), bool(self.repairs), self.headers

    @property
    def is_binary(self) -> bool:
        """Whether someone else compiled its wheel."""
        return bool(self.source and self.source.origin)

    @property
    def has_light_headers(self) -> bool:
        return self.headers == "light" and not self.is_binary

    @property
    def claimed_order(self) -> datetime:
        return self.after or self.time

    @property
    def is_from_the_future(self) -> bool:
        return self.time > datetime.now(timezone.utc) + CLOCK_TOLERANCE

    @property
    def order(self) -> datetime:
        """Nothing says when a record from the future was really made, so it must not hide a failure."""
        if self.status != "failed" and self.is_from_the_future:
            return self.claimed_order - _LONG_AGO
        return self.claimed_order

    @property
    def configuration(self) -> tuple[str, ...]:
        return configuration_of(self.id, self.subject, self.base, self.options)


def configuration_of(id: str, subject: Subject, base: BaseImage | None, options: dict[str, Any]) -> tuple[str, ...]:
    """Records speak for each other only within one configuration."""
    base_name = "" if base is None else base.image if base.kind == "custom" else base.kind
    return id, subject.kind, subject.name or "", base_name, repr(sorted(options.items()))
