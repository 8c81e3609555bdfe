"""Reads matrix.yaml and expands it, reporting every mistake at once."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from yaml import MappingNode, Node

from ..errors import InputError
from ..versions import EXAMPLES, read_archs, read_version
from .document import Document, items
from .extensions import read_extensions
from .model import AXES, DEFAULT_CHECKS, TORCH_SOURCES, Combination, Matrix
from .values import one_of, read_apt_package, read_name, read_pin, read_requirement

FORMAT = "1"
MAX_COMBINATIONS = 100_000
MAX_ID_LENGTH = 110  # A tag has 128 characters, and some suffixes come later.
REQUIRED_AXES = ("python", "gcc", "cuda", "torch")
TOP_KEYS = ("version", "combinations", "exclude", "checks", "archs", "apt", "pip", "extensions")
ENTRY_KEYS = ("name", *AXES, "torch_source", "apt", "pip", "pins")


@dataclass(frozen=True)
class _Entry:
    node: Node
    axes: dict[str, list[str]]
    shared: dict[str, Any]


def load_matrix(path: Path, check_names: Collection[str] = DEFAULT_CHECKS) -> Matrix:
    document = Document(path)
    top = document.mapping(document.root, TOP_KEYS) if document.root else {}
    if "version" in top and (version := document.value(top["version"], str)) not in (FORMAT, "1.0", "", None):
        document.complain(top["version"], f"this release reads format {FORMAT}, not {version!r}. Upgrade it.")
    nodes = items(top["combinations"]) if "combinations" in top else []
    if not nodes:
        example = "- {python: 3.10, gcc: 11, cuda: 12.4, torch: 2.5.1}"
        document.complain(top.get("combinations"), f"`combinations` needs at least one entry, like {example}")

    everywhere = _packages(document, top)
    entries = [_entry(document, node, everywhere, check_names) for node in nodes]
    excludes = [_exclude(document, node) for node in items(top["exclude"])] if "exclude" in top else []
    extensions = read_extensions(document, top["extensions"], check_names) if "extensions" in top else ()
    own = tuple(extension.name for extension in extensions)
    checks = document.values(top["checks"], one_of("check", [*check_names, *own])) if "checks" in top else []
    if "checks" in top and not items(top["checks"]):
        document.complain(top["checks"], "`checks` is empty. Name at least one, or remove the key.")
    arch_lists = document.values(top["archs"], lambda text: tuple(read_archs(text))) if "archs" in top else []

    size = sum(prod(map(len, entry.axes.values())) for entry in entries)
    if size > MAX_COMBINATIONS:
        document.complain(top["combinations"], f"{size:,} combinations; the limit is {MAX_COMBINATIONS:,}.")
        document.raise_problems()
    combinations = _expand(document, entries)
    document.raise_problems()
    archs = tuple(dict.fromkeys(arch for archs in arch_lists for arch in archs))
    default = ("toolchain", *own) if own else DEFAULT_CHECKS
    return Matrix(combinations, tuple(excludes), tuple(checks) or default, archs, extensions)


def _axes(document: Document, keys: dict[str, Node]) -> dict[str, list[str]]:
    return {axis: document.values(keys[axis], partial(read_version, axis)) for axis in AXES if axis in keys}


def _packages(document: Document, keys: dict[str, Node]) -> dict[str, list[str]]:
    readers = {"apt": read_apt_package, "pip": read_requirement}
    return {key: document.values(keys[key], read) if key in keys else [] for key, read in readers.items()}


def _entry(document: Document, node: Node, everywhere: dict[str, list[str]], checks: Collection[str]) -> _Entry:
    keys = {key: value for key, value in document.mapping(node, ENTRY_KEYS).items() if items(value)}
    for axis in REQUIRED_AXES:
        if axis not in keys and isinstance(node, MappingNode):
            document.complain(node, f"this entry has no {axis}. Add one, like {axis}: {EXAMPLES[axis]}.")
    own = _packages(document, keys)
    shared: dict[str, Any] = {key: tuple(sorted({*everywhere[key], *own[key]})) for key in own}
    if "name" in keys:
        shared["name"] = document.value(keys["name"], read_name)
    if "torch_source" in keys:
        shared["torch_source"] = document.value(keys["torch_source"], one_of("torch_source", TORCH_SOURCES))
    if "pins" in keys:
        pins = document.mapping(keys["pins"], checks).items()
        shared["pins"] = tuple(sorted((check, document.value(pin, read_pin) or "") for check, pin in pins))
    return _Entry(node, {axis: [] for axis in REQUIRED_AXES} | _axes(document, keys), shared)


def _exclude(document: Document, node: Node) -> dict[str, list[str]]:
    keys = document.mapping(node, AXES)
    if (isinstance(node, MappingNode) and not node.value) or not all(map(items, keys.values())):
        document.complain(node, "an exclude needs versions, like {python: 3.10, gcc: 12}.")
    return _axes(document, keys)


def _combinations(entry: _Entry) -> Iterator[Combination]:
    for versions in product(*entry.axes.values()):
        yield combination_from(dict(zip(entry.axes, versions, strict=True)), **entry.shared)


def combination_from(versions: dict[str, str], **rest: Any) -> Combination:
    """Splits `2.0.1+cu117` into the version and its variant."""
    torch, _, variant = versions["torch"].partition("+")
    torchvision, _, vision_variant = versions.get("torchvision", "").partition("+")
    if vision_variant and variant and vision_variant != variant:
        raise InputError(f"torch is a {variant} build but torchvision a {vision_variant} one. Use the same.")
    python, gcc, cuda = versions["python"], versions["gcc"], versions["cuda"]
    return Combination(python, gcc, cuda, torch, torchvision or None, variant or vision_variant or None, **rest)


def _expand(document: Document, entries: list[_Entry]) -> tuple[Combination, ...]:
    by_id: dict[str, Combination] = {}
    for entry in entries:
        try:
            for combination in _combinations(entry):
                _add(by_id, combination)
        except InputError as error:
            document.complain(entry.node, str(error))
    return tuple(by_id.values())


def _add(by_id: dict[str, Combination], combination: Combination) -> None:
    if len(combination.id) > MAX_ID_LENGTH:
        raise InputError(f"the id {combination.id} is too long for an image tag. Use fewer pins.")
    earlier = by_id.setdefault(combination.id, combination)
    if earlier is combination or earlier == combination:
        return
    # Lists often overlap a named entry. That is one combination, unless the two really disagree.
    merged = {}
    for field in ("name", "torchvision"):
        given = {getattr(earlier, field), getattr(combination, field)} - {None}
        if len(given) > 1:
            raise InputError(
                f"{combination.id} is given with {field} {' and '.join(sorted(given))}, but one id is one "
                f"image. Keep one; torchvision can be left out, since it follows from torch."
            )
        merged[field] = given.pop() if given else None
    by_id[combination.id] = replace(earlier, name=merged["name"], torchvision=merged["torchvision"])
