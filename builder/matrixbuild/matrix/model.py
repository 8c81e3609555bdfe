"""A combination, and a matrix of them."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ..util.files import digest
from ..util.versions import PRE_RELEASES
from .extensions import Extension

AXES = ("python", "gcc", "cuda", "torch", "torchvision")
TORCH_SOURCES = {"pypi": "pypi", "pytorch": "pytorch", "conda-forge": "conda"}
START = "start"  # The check that starts a project's entry points.
DEFAULT_CHECKS = ("toolchain", "deepspeed", "minkowski", "mindspore")


@dataclass(frozen=True)
class Combination:
    """What one entry asks for, before any fact fills in the rest."""

    python: str
    gcc: str
    cuda: str
    torch: str
    torchvision: str | None = None
    torch_variant: str | None = None
    torch_source: str | None = None
    name: str | None = None
    apt: tuple[str, ...] = ()
    pip: tuple[str, ...] = ()
    pins: tuple[tuple[str, str], ...] = ()
    # Unlike `apt` and `pip`, these never fail a build.
    wanted: tuple[str, ...] = ()
    wanted_apt: tuple[str, ...] = ()
    as_of: str | None = None
    wanted_names: tuple[str, ...] = ()  # A package is moved to the nearest release that has these.

    @property
    def versions(self) -> dict[str, str]:
        return {"python": self.python, "gcc": self.gcc, "cuda": self.cuda, "torch": self.torch}

    @property
    def has_wanted_packages(self) -> bool:
        return bool(self.wanted or self.wanted_apt or self.as_of or self.wanted_names)

    @property
    def has_extras(self) -> bool:
        return bool(self.apt or self.pip or self.pins or self.has_wanted_packages)

    @property
    def is_pre_release(self) -> bool:
        return self.torch in PRE_RELEASES

    @cached_property
    def id(self) -> str:
        parts = [f"cuda{self.cuda}", f"torch{self.torch}", f"py{self.python}", f"gcc{self.gcc}"]
        if self.torch_variant:
            parts.append(self.torch_variant)
        if self.torch_source:
            parts.append(TORCH_SOURCES[self.torch_source])
        parts += [f"{check}{version}" for check, version in sorted(self.pins)]
        if self.apt or self.pip or self.has_wanted_packages:
            wanted = [sorted(self.wanted), sorted(self.wanted_apt), self.as_of] if self.has_wanted_packages else []
            wanted += sorted(self.wanted_names)
            parts.append("x" + digest([sorted(self.apt), sorted(self.pip), *wanted])[:6])
        return "-".join(parts)


@dataclass(frozen=True)
class ExpectedFailure:
    """What is left out, of `cause` and the versions, can be anything."""

    checks: tuple[str, ...]
    versions: dict[str, list[str]]
    cause: str | None = None


@dataclass(frozen=True)
class NamedProject:
    """A project that --project or a matrix file names."""

    place: str  # An address, or a folder relative to the matrix file.
    ref: str | None = None
    # What the matrix file states itself.
    has_own_versions: bool = False
    has_own_extensions: bool = False
    has_own_packages: bool = False
    entry_points: tuple[str, ...] | None = None

    @property
    def must_be_read(self) -> bool:
        return not (self.has_own_versions and self.has_own_extensions and self.has_own_packages)


@dataclass(frozen=True)
class Inferred:
    """What was planned for a project. A matrix takes from it whatever its file leaves out."""

    combination: Combination
    archs: tuple[str, ...]
    extensions: tuple[Extension, ...]
    entry_points: tuple[str, ...]
    optional_entry_points: tuple[str, ...]
    folder: Path


@dataclass(frozen=True)
class Matrix:
    combinations: tuple[Combination, ...]
    # Each maps axes to the versions that it covers. An entry drops a combination if all its axes match.
    excludes: tuple[dict[str, list[str]], ...] = ()
    checks: tuple[str, ...] = DEFAULT_CHECKS
    archs: tuple[str, ...] = ()
    extensions: tuple[Extension, ...] = ()
    project: NamedProject | None = None
    # By id. They are no part of a combination, since one image serves any architectures.
    entry_archs: dict[str, tuple[str, ...]] = field(default_factory=dict)
    expected_failures: tuple[ExpectedFailure, ...] = ()
    entry_points: tuple[str, ...] = ()
    optional_entry_points: tuple[str, ...] = ()

    def archs_of(self, combination: Combination) -> tuple[str, ...]:
        return self.entry_archs.get(combination.id, self.archs)
