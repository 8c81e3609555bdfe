"""Locks hold the packages that an image was built with, for later builds to follow. docs/locks.md has the format."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from packaging.version import InvalidVersion, Version

from ..checks.model import Check
from ..compat.facts import Facts
from ..compat.resolve import torch_build
from ..matrix.document import read_text
from ..matrix.model import Combination
from ..matrix.shapes import Digest
from ..records.model import PASSES, Record, Source
from ..render.context import torch_requirements
from ..util.errors import InputError
from ..util.files import digest, write_atomically
from ..util.outputs import require_own
from .folder import Workspace

# They reach a build's command line and its constraint files, so they are plain.
Name = Annotated[str, Meta(pattern=r"^\w[\w.+-]*\Z")]
PinnedVersion = Annotated[str, Meta(pattern=r"^\w[\w.+!=*-]*\Z")]
Packages = dict[Name, PinnedVersion]


class CheckLock(Struct, frozen=True):
    requirements: list[str]
    packages: Packages


class SourceLock(Struct, frozen=True, omit_defaults=True):
    """The commit that a date in a git repository came to, or the binary that took the place of a compile."""

    asked: str | None = None  # A hash of the repository, the ref and the date.
    commit: Annotated[str, Meta(pattern=r"^[0-9a-f]{40}\Z")] | None = None
    binary: str | None = None
    sha256: str | None = None


class Lock(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    asked: str  # A hash of what the resolvers were asked for. The lock holds only for that.
    base: str
    base_digest: Digest | None = None
    packages: dict[str, Packages] = {}
    checks: dict[str, CheckLock] = {}
    sources: dict[str, SourceLock] = {}

    def allows(self, packages: dict[str, Packages]) -> bool:
        """A locked build may hold less: it never installs what a later step would have made needless."""
        return all(own.items() <= self.packages.get(kind, {}).items() for kind, own in packages.items())

    def check_pins(self, check: str, requirements: list[str]) -> Packages | None:
        locked = self.checks.get(check)
        return locked.packages if locked and locked.requirements == requirements else None


def lock_path(images: Path, id: str, kind: str) -> Path:
    return images / id / f"lock.{kind}.json"


def read_lock(path: Path) -> Lock | None:
    if not path.exists():
        return None
    try:
        return msgspec.json.decode(read_text(path), type=Lock)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged, or needs a newer matrixbuild: {error}. Restore it, or replace it with --upgrade."
        ) from None


def write_lock(path: Path, lock: Lock) -> None:
    """A damaged one has stopped the run by now, unless --upgrade asks for it to be replaced."""
    require_own(path.parent, [path], Path.is_file)
    write_atomically(
        path, msgspec.json.format(msgspec.json.encode(lock, order="deterministic"), indent=1).decode() + "\n"
    )


STEPS = ("conda-cuda", "cudnn", "conda", "pip", "conda-gcc")


def asked_of(combination: Combination, base_image: str | None, facts: Facts) -> str:
    torch = torch_build(combination, facts)
    return digest([combination.id, torch_requirements(torch), torch.companions, base_image])


def locked_packages(build: Record) -> dict[str, Packages]:
    return lockable(build.packages, build.versions.get("cudnn"))


def lockable(packages: Mapping[str, Packages], cudnn: str | None) -> dict[str, Packages]:
    """Not apt's: an archive drops a version as soon as it has a newer one."""
    found = {kind: each for kind, each in packages.items() if kind.startswith(("conda", "git")) and each}
    found["pip"] = {name: each for name, each in packages.get("pip", {}).items() if _is_version(each)}
    if cudnn:
        found["cudnn"] = dict.fromkeys(("cudnn", "libcudnn", "libcudnn-dev"), f"{cudnn}.*")
    return found


def _is_version(text: str) -> bool:
    try:
        Version(text)
    except InvalidVersion:
        return False
    return True


def lock_from(workspace: Workspace, build: Record, records: Iterable[Record], earlier: Lock | None = None) -> Lock:
    """`records` are oldest first. Checks that did not run in this image keep what `earlier` has for them."""
    checks, sources = (dict(earlier.checks), dict(earlier.sources)) if earlier else ({}, {})
    for record in (each for each in records if each.subject == build.subject):
        if pins := _check_lock(workspace.checks, record):
            checks[record.check] = pins
        if record.source and record.status in PASSES and record.check in workspace.checks:
            sources.pop(record.check, None)
            if source := _source_lock(workspace.checks[record.check], record.source):
                sources[record.check] = source
    own_base = build.base.image if build.base and build.base.kind == "custom" else None
    return Lock(
        asked=asked_of(build.combination, own_base, workspace.facts),
        base=build.base.image if build.base else "conda-forge",
        base_digest=build.base.digest if build.base else None,
        packages=locked_packages(build),
        checks=checks,
        sources=sources,
    )


def _source_lock(check: Check, source: Source) -> SourceLock | None:
    """A branch with no date is meant to be followed, so it is not locked."""
    if source.origin:
        return SourceLock(binary=source.file, sha256=source.sha256)
    return SourceLock(check.origin.request, source.commit) if source.commit and check.origin.as_of else None


def _check_lock(checks: Mapping[str, Check], record: Record) -> CheckLock | None:
    check = checks.get(record.check)
    if check is None or "check" not in record.packages or record.status == "error":
        return None
    fitted = check.fit(record.versions, dict(record.combination.pins).get(check.name), headers=record.headers)
    return CheckLock(fitted.requirements, record.packages["check"]) if fitted.inputs == record.keys.check else None


def pin_files(lock: Lock) -> dict[str, str]:
    """What each step of the Dockerfile mounts: constraints for uv, and pins for micromamba."""
    packages = {kind: pins for kind, pins in lock.packages.items() if kind != "git"}
    # One step installs both, and the sanitizer may be of another minor than the toolkit.
    toolkit = packages.get("conda-cuda", {}) | packages.pop("conda-sanitizer", {})
    packages["conda-cuda"] = {name: version for name, version in toolkit.items() if name != "cuda-version"}
    return {
        kind: constraints(pins) if kind == "pip" else ",".join(f"{name}={each}" for name, each in sorted(pins.items()))
        for kind, pins in packages.items()
        if pins
    }


def fresh_files(token: str) -> dict[str, str]:
    """No pins, but new to BuildKit: each step resolves again, and one run's images still share their layers."""
    return dict.fromkeys(STEPS, f"# {token}\n")


def constraints(pins: Packages) -> str:
    return "".join(f"{name}=={version}\n" for name, version in sorted(pins.items()))
