"""The proof that a wheel imports. Each trial has a process of its own, since two libraries may claim one operator."""

from __future__ import annotations

import ctypes
import importlib.util
import os
import re
import signal
import sys
import tempfile
import traceback
from functools import partial
from importlib.machinery import ExtensionFileLoader
from pathlib import Path
from typing import Any, Callable, NamedTuple

from probekit import Failure, Probe
from wheel_layout import Binary, Layout

NEEDS_A_GPU = re.compile(
    r"(?i)no NVIDIA driver|no CUDA GPUs|no CUDA-capable|no GPU|CUDA is not available|unknown compute capability"
    r"|0 active drivers|driver version is insufficient"
)


class Trial(NamedTuple):
    passed: bool
    text: str  # What was shown, or what went wrong.


def require_loading(probe: Probe, layout: Layout, modules: list[str], has_gpu: bool) -> None:
    import torch  # noqa: F401  Extensions link to its libraries.

    def require_import(name: str) -> str:
        trial = _try(partial(_import, name, layout.root))
        if not (trial.passed or has_gpu) and NEEDS_A_GPU.search(trial.text.strip().rpartition("\n")[2]):
            return f"{name} refuses to import without a GPU, so only its libraries are loaded"
        return _passed(trial)

    for name in modules:
        probe.shown(require_import(name))
    for binary in layout.binaries:
        trial = _try(partial(_load, binary, layout.root, with_parents=True))
        if not trial.passed:
            if binary.parent and binary.parent not in modules:
                require_import(binary.parent)
            # Its package may have chosen another of several that exclude each other.
            alone = _try(partial(_load, binary, layout.root, with_parents=False))
            trial = alone if alone.passed else trial
        probe.shown(_passed(trial))


def _import(name: str, root: Path) -> str:
    """A package may hide behind `try` that its compiled module does not load."""
    hidden, create_module = [], ExtensionFileLoader.create_module

    def watched(loader: ExtensionFileLoader, spec: Any) -> Any:
        try:
            return create_module(loader, spec)
        except ImportError as error:
            if root in Path(spec.origin).parents and "does not define module export" in str(error):
                hidden.append(error)
            raise

    ExtensionFileLoader.create_module = watched  # type: ignore[method-assign, assignment]
    importlib.import_module(name)
    if hidden:
        raise hidden[0]
    return f"{name} imports"


def _load(binary: Binary, root: Path, with_parents: bool) -> str:
    if with_parents and binary.parent:
        _import(binary.parent, root)
    library = ctypes.CDLL(str(binary.path))  # It resolves every symbol at once.
    is_a_module = hasattr(library, f"PyInit_{binary.stem}")
    is_meant_as_one = not binary.stem.startswith("lib") and b"PyInit_" in binary.path.read_bytes()
    if not binary.module or not (is_a_module or is_meant_as_one):
        return f"{binary.path.name} loads"
    if with_parents:
        importlib.import_module(binary.module)
    else:
        spec = importlib.util.spec_from_file_location(binary.module, binary.path)
        assert spec and spec.loader
        spec.loader.exec_module(importlib.util.module_from_spec(spec))
    return f"{binary.module} imports"


def _try(action: Callable[[], str]) -> Trial:
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as answer:
        child = os.fork()
        if child == 0:
            code = 1
            try:
                answer.write(action())
                code = 0
            except BaseException:
                answer.write(traceback.format_exc())
            finally:
                answer.flush()
                os._exit(code)
        status = os.waitpid(child, 0)[1]
        if os.WIFSIGNALED(status):
            if os.WTERMSIG(status) == signal.SIGKILL:
                raise Failure("killed", "An import was killed.")
            return Trial(False, f"error: an import ended with {signal.Signals(os.WTERMSIG(status)).name}")
        answer.seek(0)
        text = answer.read()
        return Trial(status == 0 and bool(text), text or "error: an import ended the process")


def _passed(trial: Trial) -> str:
    if not trial.passed:
        sys.exit(trial.text)  # With no cause of its own, so that the log is diagnosed.
    return trial.text
