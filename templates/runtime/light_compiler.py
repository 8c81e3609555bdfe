"""Stands in front of nvcc and the C++ compiler, and compiles each file with light headers if it can.

As a program: light_compiler.py FOLDER TORCH_INCLUDE COMPILER ARGUMENT...
"""

from __future__ import annotations

import hashlib
import importlib.util
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Callable

from light_headers import Selection

SOURCES = (".cu", ".cpp", ".cc", ".cxx")
INSIDE = "MATRIXBUILD_LIGHT_INSIDE"  # nvcc calls the C++ compiler itself, on files that it has made.
# Files in FOLDER that tell the build what happened.
COMPILED_LIGHT, REAL_FAILURE = "compiled-light", "real-failure"


def torch_folder() -> Path:
    spec = importlib.util.find_spec("torch")
    return Path(spec.origin).parent if spec and spec.origin else Path("/nonexistent")


def with_wrappers(environment: dict[str, str], folder: Path) -> dict[str, str]:
    """torch calls the nvcc in CUDA_HOME, so it gets a toolkit of links with another nvcc."""

    def wrap(compiler: str, wrapper: Path) -> str:
        own = " ".join(
            shlex.quote(str(each)) for each in (sys.executable, "-SB", __file__, folder, torch_folder() / "include")
        )
        wrapper.write_text(
            f'#!/bin/sh\n[ -n "${INSIDE}" ] || case " $* " in *" -c "* | *" -dc "*)\n'
            f'    exec {own} {compiler} "$@" ;;\nesac\nexec {compiler} "$@"\n'
        )
        wrapper.chmod(0o755)
        return str(wrapper)

    real, toolkit = Path(environment.get("CUDA_HOME", "/usr/local/cuda")), folder / "cuda"
    (toolkit / "bin").mkdir(parents=True)
    for entry in (*real.glob("*"), *real.glob("bin/*")):
        if entry not in (real / "bin", real / "bin/nvcc"):
            (toolkit / entry.relative_to(real)).symlink_to(entry)
    wrap(shlex.quote(str(real / "bin/nvcc")), toolkit / "bin/nvcc")
    compilers = {
        name: wrap(environment.get(name) or usual, folder / usual) for name, usual in (("CC", "gcc"), ("CXX", "g++"))
    }
    return {**environment, **compilers, "CUDA_HOME": str(toolkit)}


def build_with_light_headers(build: Callable[[dict[str, str]], int], environment: dict[str, str], work: Path) -> int:
    """`build` returns an exit code and leaves a wheel in work/dist. What the real headers say is the verdict."""
    folder = work / "light"
    code = build(with_wrappers(environment, folder))
    if not (folder / COMPILED_LIGHT).exists() or (code and (folder / REAL_FAILURE).exists()):
        return code
    with tempfile.TemporaryDirectory() as unpacked:
        for wheel in work.glob("dist/*.whl"):
            shutil.unpack_archive(str(wheel), unpacked, "zip")
        if code == 0 and not any(map(lacks_torch_symbols, Path(unpacked).rglob("*.so"))):
            return 0
    if code == 137:  # It ran out of memory, and the full headers need more.
        return code
    print("matrixbuild: the build is repeated with torch's full headers.", flush=True)
    shutil.rmtree(work / "dist", ignore_errors=True)
    return build(environment)


def lacks_torch_symbols(library: Path) -> bool:
    """A definition that was left out is no error until the library is loaded."""
    folders = [str(torch_folder() / "lib"), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    variables = dict(os.environ, LD_LIBRARY_PATH=os.pathsep.join(folders))
    report = subprocess.run(["ldd", "-r", str(library)], env=variables, capture_output=True, errors="replace")
    return bool(re.search(r"undefined symbol: _Z(T.)?NK?(2at|3c10|5torch|8pybind11)", report.stdout + report.stderr))


def include_folders(command: list[str]) -> list[str]:
    pairs = list(zip(command, [*command[1:], ""]))
    usual = [word[2:] or following for word, following in pairs if word.startswith("-I")]
    system = [word[8:].lstrip("=") or following for word, following in pairs if word.startswith("-isystem")]
    return [os.path.realpath(folder) for folder in (*usual, *system)]


def light_folder(command: list[str], source: str, parent: Path, torch: str) -> Path | None:
    """It is named for what it holds, so that the object cache can tell one from another."""
    folders = include_folders(command)
    if torch not in folders or any(
        word.startswith(("-include", "--pre-include", "@", "--options-file")) for word in command
    ):
        return None
    # Python's and the toolkit's headers use nothing of torch's.
    folders = [
        each for each in folders if not any(Path(each, name).exists() for name in ("Python.h", "cuda_runtime.h"))
    ]
    # conda-forge's torch has only links to its headers, which lie in the environment's own include folder.
    home = str(Path(torch, "ATen").resolve().parent)
    folders.insert(folders.index(torch), home)
    # A macro's value may name a function. Its own name is defined here, so no header is needed for it.
    flags = " ".join(word.partition("=")[2] for word in command if word.startswith("-D"))
    files = Selection(os.path.realpath(source), folders, home, flags).files()
    folder = parent / hashlib.sha256(json.dumps(files, sort_keys=True).encode()).hexdigest()[:16]
    draft = Path(tempfile.mkdtemp(dir=parent))
    for name, text in files.items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).write_text(text, encoding="latin-1")
    with suppress(OSError):  # Another file needs the same headers.
        draft.rename(folder)
    return folder if files else None


def main() -> int:
    folder, torch, command = Path(sys.argv[1]), os.path.realpath(sys.argv[2]), sys.argv[3:]
    os.environ[INSIDE] = "1"
    sources = [word for word in command if word.endswith(SOURCES) and Path(word).is_file()]
    light = None
    with suppress(OSError, RecursionError):
        light = light_folder(command, sources[0], folder, torch) if len(sources) == 1 else None
    note = None
    if light:
        name = Path(sources[0]).name
        note = Path(os.environ.get("CCACHE_DIR", folder), f"needs-full-headers-{light.name}-{name}")
    if light and note and not note.exists():
        first_option = next(index for index, word in enumerate(command) if word.startswith("-"))
        done = subprocess.run([*command[:first_option], f"-I{light}", *command[first_option:]], capture_output=True)
        if done.returncode == 0 and not re.search(b"used but never defined|referenced but not defined", done.stderr):
            (folder / COMPILED_LIGHT).touch()
            sys.stdout.buffer.write(done.stdout)
            sys.stderr.buffer.write(done.stderr)
            return 0
    code = subprocess.call(command)
    if code:
        (folder / REAL_FAILURE).touch()
    elif note:
        print(f"matrixbuild: {Path(sources[0]).name} needs torch's full headers.")
        note.touch()
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main())
