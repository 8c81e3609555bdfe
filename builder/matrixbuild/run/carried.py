"""A check's packages for an environment that must not be changed: a folder, filled from outside, on PYTHONPATH."""

import os
import platform
import shutil
import sys
from collections.abc import Collection
from pathlib import Path

from uv import find_uv_bin

from ..checks.catalogue import RUNTIME, FittedCheck
from ..engine.process import capture
from ..errors import MachineError
from ..files import digest, write_atomically
from ..versions import series
from .session import Session

BUILD_TOOLS = {"pip": "pip", "setuptools": "setuptools<70", "wheel": "wheel"}  # An old torch needs that setuptools.


def carried_packages(session: Session, fitted: FittedCheck, python: str, present: Collection[str]) -> list[Path]:
    """`present` names the environment's own packages. Where it has a build tool, that is the one to test."""
    lacking = [[tool] for name, tool in BUILD_TOOLS.items() if fitted.check.compiles_cuda and name not in present]
    return [_folder(session, fitted, python, each) for each in (fitted.requirements, *lacking) if each]


def _folder(session: Session, fitted: FittedCheck, python: str, requirements: list[str]) -> Path:
    definition = fitted.check.definition
    folder = session.options.cache / "carried" / digest([requirements, definition.isolated, series(python)])[:24]
    with session.turns.among_runs(folder.with_suffix(".lock"), f"the packages for {fitted.check.name}"):
        if not (folder / "packages.json").exists():
            if session.options.offline:
                raise MachineError(f"The cache lacks the packages for {fitted.check.name}.", "not-fetched")
            overrides = [] if definition.isolated else ["--overrides", "beside-torch.txt"]
            _install(session, folder, series(python), [*overrides, *requirements])
    return folder


def _install(session: Session, folder: Path, python: str, arguments: list[str]) -> None:
    variables = {**os.environ, **session.options.network.variables(), "SSL_CERT_FILE": str(session.secrets["ca"])}
    variables["UV_CACHE_DIR"] = str(session.options.cache / "packages" / "uv")

    def uv(action: str, *more: str) -> str:
        command = [find_uv_bin(), "--no-config", "pip", action, f"--python={sys.executable}", f"--target={folder}"]
        done = capture([*command, *more], variables, RUNTIME)
        if done.returncode:
            said = " ".join(os.fsdecode(done.stderr).split())
            raise MachineError(f"uv could not fetch a check's packages: {said}", "network")
        return done.stdout.decode()

    shutil.rmtree(folder, ignore_errors=True)
    # Wheels for an old glibc, since the environment may be on another system than this program.
    target = [f"--python-version={python}", f"--python-platform={platform.machine()}-manylinux_2_17"]
    uv("install", *target, "--only-binary=:all:", *arguments)
    for script in folder.glob("bin/*"):
        first, _, rest = (text := script.read_bytes()).partition(b"\n")
        if first.startswith(b"#!") and os.fsencode(Path(sys.executable).parent) in text[:4096]:
            script.unlink()  # It may be a link into uv's cache.
            script.write_bytes(b"#!/usr/bin/env python\n" + rest)
            script.chmod(0o755)
    write_atomically(folder / "packages.json", uv("list", "--format=json"))
