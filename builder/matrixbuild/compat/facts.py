"""The shipped facts, with a user's own laid over them."""

from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, Literal

import yaml

from ..matrix.document import Document
from ..matrix.shapes import Arch, Number, Specifier, Strict, Variant, When, Word, read_as
from ..util.versions import major, numbers, series

DATA = Path(__file__).with_name("data")


class Toolkit(Strict):
    gcc: tuple[Number, Number]
    cxx: int
    driver: Number
    archs: list[Arch]
    tag: Word | None = None
    deleted: list[Number] = []
    without_cudnn: list[Number] = []
    debian: Word | None = None
    source: str | None = None


class TorchSeries(Strict):
    releases: dict[Number, list[Number]]
    python: tuple[Number, Number]
    variants: list[Variant]
    pypi: Variant
    cxx: int
    least_gcc: Number
    archs: list[Arch]
    released: date | None = None
    unconfirmed_variants: list[Variant] = []
    python_without_torchvision: Number | None = None
    python2: bool = False
    last_python: dict[Number, Number] = {}
    checks_nvcc: bool = True
    advised_gcc: Number | None = None
    gcc_below: dict[Number, Number] = {}
    companions: tuple[Specifier, ...] = ("numpy", "setuptools", "wheel")
    wheel_archs: dict[Variant, list[Arch]] = {}
    source: str | None = None

    def release(self, version: str) -> str:
        """`2.1` means the newest 2.1.x."""
        return max(self.releases, key=numbers) if version == series(version) and self.releases else version


class Quirk(Strict):
    """A known problem that the version ranges do not show. With `check`, it concerns that check alone."""

    when: When
    verdict: Literal["warning", "incompatible"]
    cause: str
    message: str
    fix: str
    source: str
    check: str | None = None


class Facts(Strict):
    sources: dict[str, str]
    least_drivers: dict[int, Number]
    archives: dict[Word, list[Number]]
    toolkits: dict[Number, Toolkit]
    wheel_archs: dict[Variant, list[Arch]]
    torch: dict[Number, TorchSeries]
    gpus: dict[str, Arch]
    never_released: list[Number]
    exact_cuda_checks: dict[str, When]
    quirks: dict[str, Quirk]
    cxx11_abi: list[When]
    prefix_glibc: Number | None = None  # This machine's, if the environment is to be a prefix on it.

    def toolkit(self, cuda: str | None) -> Toolkit | None:
        return self.toolkits.get(series(cuda)) if cuda else None

    def least_driver(self, cuda: str) -> str | None:
        """The oldest that runs this CUDA at all. Before minor-version compatibility, that is the toolkit's own."""
        toolkit, of_the_major = self.toolkit(cuda), self.least_drivers.get(major(cuda))
        if toolkit and major(cuda) < min(self.least_drivers):
            return toolkit.driver
        return min(of_the_major, toolkit.driver, key=numbers) if toolkit and of_the_major else of_the_major

    def first_driver(self, arch: str) -> str | None:
        """The driver that came with the first CUDA to know this architecture. No earlier branch runs such a card."""
        return min((each.driver for each in self.toolkits.values() if arch in each.archs), key=numbers, default=None)

    @property
    def oldest_base(self) -> str:
        """The oldest CUDA that an image can be built on."""
        return min((cuda for cuda, toolkit in self.toolkits.items() if toolkit.tag), key=numbers)

    def torch_series(self, torch: str | None) -> TorchSeries | None:
        return self.torch.get(series(torch)) if torch else None


@cache
def _shipped() -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for path in sorted(DATA.glob("*.yaml")):
        merged = _overlay(merged, yaml.load(path.read_bytes(), yaml.CBaseLoader))
    return merged


def load_facts(own: Path | None = None) -> Facts:
    if own is None:
        return read_as(Facts, _shipped(), DATA)
    extra = Document(own).data() or {}
    facts = read_as(Facts, _overlay(_shipped(), extra), own)
    # An entry that the user changed must not go on citing the shipped source.
    for version in extra.get("toolkits", {}):
        facts.toolkits[version].source = facts.toolkits[version].source or own.name
    for version in extra.get("torch", {}):
        facts.torch[version].source = facts.torch[version].source or own.name
    return facts


def _overlay(base: Any, extra: Any) -> Any:
    if isinstance(base, dict) and isinstance(extra, dict):
        return base | {key: _overlay(base.get(key), value) for key, value in extra.items()}
    return extra
