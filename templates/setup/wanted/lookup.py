"""Says whether a name exists here, and whether a call of it fits its signature.

A name is written in full, as in `skimage.measure.label`. A call has its arguments: `librosa.filters.mel(_,_,n_mels=)`
passes two by position and one by keyword, and `*` stands for any more. As a program, it takes names and prints what is
wrong with the first that fails, as JSON.
"""

from __future__ import annotations

import ast
import csv
import importlib
import inspect
import json
import os
import re
import sys
import sysconfig
import textwrap
import traceback
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

# What a machine may lack without the image being at fault, and how that shows.
LACKS = {
    "a GPU": r"NVIDIA driver|CUDA driver|[Nn]o CUDA|CUDA (is )?(not |un)available|libcuda\.so|libnvidia|active drivers"
    r"|cuda\.is_available|cuda\.device_count|[Nn]o GPU|compute capability|NVML|nvidia-smi|no GPUs found",
    "a display": r"DISPLAY|\bxcb\b|GLFW|X11|TclError|NoSuchDisplay|'headless' is currently running|EGL display",
    "the network": r"URLError|ConnectionError|gaierror|[Nn]ame resolution|Network is unreachable|MaxRetryError"
    r"|couldn't connect|LocalEntryNotFound|OfflineMode",
}
FIXED = {"torch", "torchvision"}


class Problem(NamedTuple):
    cause: str  # module-missing, name-missing, call-rejected or import-fails
    message: str
    module: str = ""  # The one that is not installed.
    packages: tuple[str, ...] = ()  # Those of which another release might not have the problem.


def lacked(error: BaseException) -> str | None:
    frames = traceback.extract_tb(error.__traceback__)
    text = f"{type(error).__name__}: {error} {frames[-1].line if frames else ''}"
    return next((what for what, sign in LACKS.items() if re.search(sign, text)), None)


def describe(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:300]


@lru_cache(maxsize=None)
def _owners() -> dict[str, str]:
    """The installed package that holds each top-level module."""
    owners = {}
    for record in sorted(Path(sysconfig.get_path("purelib")).glob("*.dist-info/RECORD")):
        name = re.sub(r"[-_.]+", "-", record.parent.name.partition("-")[0]).lower()
        for row in filter(None, csv.reader(record.read_text(errors="replace").splitlines())):
            if not row[0].startswith(".."):  # Such a file is a script.
                owners[re.split(r"[/.]", row[0])[0]] = name
    return owners


def _movable(*modules: str) -> tuple[str, ...]:
    names = (_owners().get(each.partition(".")[0]) for each in modules)
    return tuple(dict.fromkeys(each for each in names if each and each not in FIXED))


def _import_problem(name: str, error: BaseException) -> Problem | None:
    if lacked(error):
        return None
    files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
    inside = [found[1] for found in (re.search(r"-packages/(\w+)", file) for file in reversed(files)) if found]
    asked = getattr(error, "name", None) if isinstance(error, ImportError) else None
    asked = asked or "".join(re.findall(r"^module '([\w.]+)' has no", str(error)))
    if isinstance(error, ModuleNotFoundError) and asked and asked.partition(".")[0] not in sys.modules:
        return Problem("module-missing", describe(error), asked if inside else name, _movable(*inside[:1]))
    return Problem("import-fails", f"{name} does not import. {describe(error)}", "", _movable(asked, *inside, name))


def find(name: str) -> tuple[Any, Problem | None]:
    """Gives None for what cannot be told, such as an attribute of some object."""
    parts = name.split(".")
    found: Any = None
    for depth, part in enumerate(parts):
        path = ".".join(parts[: depth + 1])
        if depth and not hasattr(found, part):  # A package may hide its module behind a class of the same name.
            found = sys.modules.get(".".join(parts[:depth]), found)
        if depth and not (inspect.ismodule(found) or inspect.isclass(found)):
            return None, None
        try:
            found = getattr(found, part) if depth and hasattr(found, part) else importlib.import_module(path)
        except ModuleNotFoundError as error:
            if depth and error.name and f"{path}.".startswith(f"{error.name}."):
                return None, Problem("name-missing", f"{'.'.join(parts[:depth])} has no {part}.", path, _movable(name))
            return None, _import_problem(name, error)
        except (Exception, SystemExit) as error:
            return None, _import_problem(path, error)
    return found, None


def _signature(function: Any) -> inspect.Signature | None:
    """A decorator may accept more than the function under it, but torch's for gradients do not."""
    while re.search(
        r"torch/.*(_contextlib|grad_mode)\.py$", getattr(getattr(function, "__code__", None), "co_filename", "")
    ):
        function = function.__wrapped__
    is_python = inspect.isfunction(function) or (inspect.isclass(function) and inspect.isfunction(function.__init__))
    try:
        return inspect.signature(function, follow_wrapped=False) if is_python else None
    except (TypeError, ValueError):
        return None


def _receiver_of_keywords(function: Any) -> Any:
    """The one function that this one hands its **keywords to, if it does nothing else with them."""
    function = inspect.unwrap(function)
    try:
        tree: Any = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
        uses = [each for each in ast.walk(tree) if isinstance(each, ast.Name) and each.id == tree.args.kwarg.arg]
        calls = [
            each
            for each in ast.walk(tree)
            if any(k.arg is None and [k.value] == uses for k in getattr(each, "keywords", ()))
        ]
        return function.__globals__[calls[0].func.id]  # type: ignore[attr-defined]
    except (OSError, TypeError, SyntaxError, AttributeError, IndexError, KeyError):
        return None


def _rejection(function: Any, positional: int, keywords: list[str], is_whole: bool) -> str | None:
    signature = _signature(function)
    if signature is None:
        return None
    try:
        (signature.bind if is_whole else signature.bind_partial)(*[None] * positional, **dict.fromkeys(keywords))
    except TypeError as error:
        return str(error)
    passed_on = [each for each in keywords if each not in signature.parameters]
    is_plain = signature == inspect.signature(function)
    return _rejection(_receiver_of_keywords(function), 0, passed_on, False) if passed_on and is_plain else None


def problem_with(use: str) -> Problem | None:
    name, bracket, rest = use.partition("(")
    found, problem = find(name)
    if problem or found is None or not bracket:
        return problem
    arguments = list(filter(None, rest.rstrip(")").split(",")))
    keywords = [each[:-1] for each in arguments if each.endswith("=")]
    why = _rejection(found, arguments.count("_"), keywords, "*" not in arguments)
    return Problem("call-rejected", f"{name}() does not take this call: {why}.", "", _movable(name)) if why else None


if __name__ == "__main__":
    del sys.path[0]  # The scripts beside this one are not to be found.
    print("\n" + json.dumps(next(filter(None, map(problem_with, sys.argv[1:])), None)), flush=True)
    os._exit(0)  # A package may have started threads.
