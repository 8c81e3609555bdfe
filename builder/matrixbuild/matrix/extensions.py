"""The `extensions` of a matrix: the user's own checks."""

import ast
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from yaml import MappingNode, Node

from ..errors import InputError
from .document import Document, is_empty, items
from .values import CHECK_NAME, NAME, RANGE, matching, read_apt_package, read_requirement

SOURCES = ("path", "pypi", "git")
MAX_TIMEOUT_MINUTES = 10_000
_GIT_URL = r"(?:https?://[\w.:-]+/|ssh://(?:[\w.-]+@)?\w[\w.:-]*/|file:///|\w[\w.-]*@\w[\w.-]*:)[\w./~%+-]+"

_read_name = matching(CHECK_NAME, "a check's name. Use lower-case letters, digits and '_'")
_read_variable = matching(r"[A-Za-z_][A-Za-z0-9_]*", "a variable's name")
_read_module = matching(r"[A-Za-z_][\w.]*", "a module's name")
_read_range = matching(RANGE, "a range. Write it like '>=12' or '>=11.2,<12'")


@dataclass(frozen=True)
class ExtensionPatch:
    file: Path
    why: str = ""
    when: dict[Any, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Extension:
    name: str
    path: Path | None = None
    pypi: str | None = None
    sha256: str | None = None
    git: str | None = None
    ref: str = "HEAD"
    subdirectory: str = "."
    arguments: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)
    apt: tuple[str, ...] = ()
    pip: tuple[str, ...] = ()
    patches: tuple[ExtensionPatch, ...] = ()
    imports: tuple[str, ...] = ()
    probe: Path | None = None
    test: str | None = None
    gpu_test: str | None = None
    timeout_minutes: float = 60

    @property
    def probe_settings(self) -> dict[str, Any]:
        halves = _halves(self.probe) if self.probe else []
        return {"imports": self.imports, "test": self.test, "gpu_test": self.gpu_test, "halves": halves}


def read_extensions(document: Document, node: Node, taken: Collection[str]) -> tuple[Extension, ...]:
    found = []
    for name, entry in _named(document, node, _read_name, "my_op: {path: ./my_op}").items():
        if name in (*taken, "build"):
            document.complain(entry, f"there is a check called {name} already. Choose another name.")
        found.append(_extension(document, name, entry))
    return tuple(found)


def _named(document: Document, node: Node, read_key: Callable[[str], str], example: str) -> dict[str, Node]:
    """A mapping whose keys the user chooses."""
    if not isinstance(node, MappingNode):
        if not is_empty(node):
            document.complain(node, f"expected `name: value` pairs, like {example}")
        return {}
    names = [document.value(key, read_key) for key, _ in node.value if key.value != "<<"]
    merged = [parent for key, value in node.value if key.value == "<<" for parent in items(value)]
    inherited = [name for parent in merged for name in _named(document, parent, read_key, example)]
    return document.mapping(node, [*filter(None, names), *inherited]) if all(names) else {}


def _single_readers(document: Document) -> dict[str, Callable[[str], Any]]:
    return {
        "path": lambda text: _beside(document, text),
        "pypi": lambda text: _read_release(text.replace(" ", "")),
        "sha256": lambda text: matching("[0-9a-f]{64}", "a SHA-256 hash")(text.lower().removeprefix("sha256:")),
        "git": matching(_GIT_URL, "a git address. Use https or ssh, with no password, and give a branch as `ref`"),
        "ref": matching(r"\w[\w./+-]*", "a branch, a tag or a full commit"),
        "subdirectory": _read_subdirectory,
        "probe": lambda text: _read_probe(_file(document, text)),
        "test": str,
        "gpu_test": str,
        "timeout_minutes": _read_minutes,
    }


def _extension(document: Document, name: str, node: Node) -> Extension:
    single = _single_readers(document)
    several = {"apt": read_apt_package, "pip": read_requirement, "imports": _read_module}
    allowed = [*single, *several, "arguments", "environment", "patches"]
    keys = {key: value for key, value in document.mapping(node, allowed).items() if not is_empty(value)}
    if isinstance(node, MappingNode) and sum(source in keys for source in SOURCES) != 1:
        document.complain(node, f"{name} needs exactly one of: {', '.join(SOURCES)}.")
    for key, source in (("ref", "git"), ("sha256", "pypi")):
        if key in keys and source not in keys:
            document.complain(keys[key], f"`{key}` goes only with `{source}`.")
    values: dict[str, Any] = {key: document.value(keys[key], read) for key, read in single.items() if key in keys}
    values |= {key: tuple(document.values(keys[key], read)) for key, read in several.items() if key in keys}
    if "arguments" in keys:
        values["arguments"] = tuple(document.value(each, str) for each in items(keys["arguments"]))
    if "environment" in keys:
        variables = _named(document, keys["environment"], _read_variable, "FORCE_CUDA: 1")
        values["environment"] = {key: document.value(value, str) for key, value in variables.items()}
    if "patches" in keys:
        values["patches"] = tuple(_patch(document, each) for each in items(keys["patches"]))
        if len({patch.file.name for patch in values["patches"]}) < len(values["patches"]):
            document.complain(keys["patches"], "records name patches by file name, so each needs its own.")
    return Extension(name, **values)


def _patch(document: Document, node: Node) -> ExtensionPatch:
    keys = document.mapping(node, ("file", "why", "when")) if isinstance(node, MappingNode) else {"file": node}
    if "file" not in keys:
        document.complain(node, "a patch needs its `file`.")
        return ExtensionPatch(Path())
    ranges = document.mapping(keys["when"], ("python", "gcc", "cuda", "torch")) if "when" in keys else {}
    return ExtensionPatch(
        document.value(keys["file"], lambda text: _file(document, text)) or Path(),
        (document.value(keys["why"], str) or "") if "why" in keys else "",
        {axis: document.value(value, _read_range) or "" for axis, value in ranges.items()},
    )


def _beside(document: Document, text: str) -> Path:
    try:
        return (document.path.parent / Path(text.replace("\\", "/")).expanduser()).resolve()
    except (OSError, ValueError, RuntimeError):
        raise InputError(f"{text[:60]!r} is not a path.") from None


def _file(document: Document, text: str) -> Path:
    if not (path := _beside(document, text)).is_file():
        raise InputError(f"there is no file {text[:200]!r}. Paths start from the matrix file's folder.")
    return path


def _halves(probe: Path) -> list[str]:
    """Read without running it, since it imports what is not compiled yet."""
    defined = {each.name for each in ast.parse(probe.read_bytes()).body if isinstance(each, ast.FunctionDef)}
    return sorted(defined & {"without_gpu", "on_gpu"})


def _read_probe(path: Path) -> Path:
    try:
        if not _halves(path):
            raise InputError(f"{path.name} defines neither without_gpu(probe) nor on_gpu(probe).")
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{path.name} is not valid Python in UTF-8: {error}") from None
    return path


def _read_release(text: str) -> str:
    return matching(rf"{NAME}=={NAME}", "a release. Write it like torch-cluster==1.6.3")(text)


def _read_subdirectory(text: str) -> str:
    if PurePosixPath(text).is_absolute() or ".." in PurePosixPath(text).parts:
        raise InputError(f"{text[:60]!r} must lie inside the source.")
    return text


def _read_minutes(text: str) -> float:
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", text) or not 0 < float(text) <= MAX_TIMEOUT_MINUTES:
        raise InputError(f"{text[:60]!r} is not a number of minutes, up to {MAX_TIMEOUT_MINUTES:,}.")
    return float(text)
