"""The folder that the user names, and how a new environment takes the place of the one in it.

Compiles run in a base environment under .matrixbuild/. The user's environment is a copy of that, made of links, with
the wheels installed. The one before it is put back unless the new one passes.
"""

import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...util.errors import InputError
from ...util.files import digest, write_atomically
from .layout import Layout

OWN = ".matrixbuild"
LONGEST_PATH = 200  # conda's binaries have room for 255 bytes, and the base lies deeper.
MANIFEST = "opt/matrixbuild/files.json"
WRITTEN_LATER = ("opt/matrixbuild/", "recipe/project.patch")  # By matrixbuild, after the manifest.


def read_folder_name(given: Path) -> Path:
    path = given.expanduser().resolve()
    if odd := re.search(r"[^\w./+@-]", str(path)):
        raise InputError(f"The prefix {path} has {odd[0]!r} in its path, which compilers and conda's scripts misread.")
    if len(bytes(path)) > LONGEST_PATH:
        raise InputError(
            f"The path of the prefix is longer than {LONGEST_PATH} bytes, which conda's programs cannot hold."
        )
    if len(path.parts) < 3:
        raise InputError(f"The prefix cannot lie at the top of the file system. Name a folder such as {path / 'env'}.")
    if path.exists() and not (path / OWN).is_dir() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} exists, and matrixbuild did not make it. Name a new or an empty folder.")
    return path


@dataclass(frozen=True)
class PrefixFolder:
    path: Path

    @property
    def name(self) -> str:
        """For the records, which hold no path of this machine."""
        return f"{self.path.name}-{digest(str(self.path))[:6]}"

    @property
    def own(self) -> Path:
        return self.path / OWN

    @property
    def environment(self) -> Layout:
        return Layout(self.path)

    @property
    def base(self) -> Layout:
        return Layout(self.own / "base")

    @property
    def previous(self) -> Layout:
        return Layout(self.own / "previous")

    @property
    def check_packages(self) -> Path:
        return self.own / "checks"

    @property
    def is_being_replaced(self) -> bool:
        return self._journal.exists()

    @property
    def _next(self) -> Path:
        return self.own / "next"

    @property
    def _journal(self) -> Path:
        """It lists the top-level entries of the new environment, for as long as the old one may be put back."""
        return self.own / "replacing.json"

    def claim(self) -> None:
        self.own.mkdir(parents=True, exist_ok=True)
        # It may lie inside the project. With these, neither git nor matrixbuild takes it for the project's files.
        (self.path / "conda-meta").mkdir(exist_ok=True)
        if not (self.path / ".gitignore").exists():
            write_atomically(self.path / ".gitignore", "*\n")

    def remove_base(self) -> None:
        (self.base.own / "state.json").unlink(missing_ok=True)
        for folder in (self.base.path, self.check_packages):
            _remove(folder)

    def replace_with_base(self) -> None:
        self.put_back()
        _copy_for(self.base.path, self._next, self.path)
        new = sorted(each.name for each in self._next.iterdir())
        old = {name.partition("/")[0] for name in _manifest(self.path)}
        self.previous.path.mkdir()
        write_atomically(self._journal, json.dumps(new))
        for name in sorted(old | set(new)):
            if os.path.lexists(self.path / name):
                (self.path / name).rename(self.previous.path / name)
        for name in new:
            (self._next / name).rename(self.path / name)

    def put_back(self) -> None:
        """Undoes a replacement, from wherever it or an earlier call was cut off."""
        if self.is_being_replaced:
            new = json.loads(self._journal.read_bytes())
            for name in new:
                if not os.path.lexists(self._next / name) and os.path.lexists(self.path / name):
                    (self.path / name).rename(self._next / name)
            for entry in self.previous.path.iterdir():
                if os.path.lexists(self.path / entry.name):  # `claim` has made it since.
                    _remove(self.path / entry.name)
                entry.rename(self.path / entry.name)
            self._journal.unlink()
        _remove(self._next)
        self._dispose_of_previous()

    def keep(self) -> Path | None:
        """Ends a replacement. Returns where the old environment is kept, if the user had added files to it."""
        new = json.loads(self._journal.read_bytes())
        tops = [each.name for each in self.path.iterdir() if each.name in {*new, "activate", "etc", "recipe"}]
        files = [name for top in tops for name in _files(self.path, top)]
        write_atomically(self.path / MANIFEST, json.dumps(files))
        self._journal.unlink()
        _remove(self._next)
        return self._dispose_of_previous()

    def _dispose_of_previous(self) -> Path | None:
        folder = self.previous.path
        if not folder.exists():
            return None
        ours = set(_manifest(folder))
        written = (folder / MANIFEST).stat().st_mtime if (folder / MANIFEST).exists() else 0
        for name in (name for top in folder.iterdir() for name in _files(folder, top.name)):
            is_users = name not in ours or (folder / name).lstat().st_mtime > written
            if is_users and not name.startswith(WRITTEN_LATER):
                return folder.rename(self.own / f"kept-{time.strftime('%Y%m%d-%H%M%S')}")
        folder.rename(self._next)  # In one step, so that half of it is never taken for the user's files.
        _remove(self._next)
        return None


def _manifest(prefix: Path) -> list[str]:
    return json.loads((prefix / MANIFEST).read_bytes()) if (prefix / MANIFEST).exists() else []


def _files(root: Path, top: str) -> Iterator[str]:
    if not (root / top).is_dir() or (root / top).is_symlink():
        yield top
        return
    for parent, folders, names in os.walk(root / top):
        folders[:] = [each for each in folders if each != "__pycache__"]
        inside = os.path.relpath(parent, root)
        yield from (f"{inside}/{name}" for name in names)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _copy_for(source: Path, copy: Path, home: Path) -> None:
    """Copies a prefix that will lie at `home`, whose path is the shorter. Files that name no path are linked."""
    old, new = bytes(source), bytes(home)
    with_paths = {
        each["_path"]
        for path in source.glob("conda-meta/*.json")
        for each in json.loads(path.read_bytes()).get("paths_data", {}).get("paths", ())
        if each.get("prefix_placeholder")
    }
    for parent, folders, names in os.walk(source):
        inside = os.path.relpath(parent, source)
        (copy / inside).mkdir(exist_ok=True)
        is_read = inside.partition("/")[0] in (".", "bin", "conda-meta", "etc", "opt")
        for name in (*folders, *names):
            original, target = Path(parent, name), copy / inside / name
            if original.is_symlink():
                target.symlink_to(os.fsdecode(bytes(original.readlink()).replace(old, new)))
            elif name in folders or (inside, name) == ("opt/matrixbuild", "state.json"):
                continue
            elif (is_read or f"{inside}/{name}" in with_paths) and (
                old in (content := original.read_bytes()) or inside == "conda-meta"  # conda writes into those.
            ):
                target.write_bytes(with_other_path(content, old, new))
                shutil.copymode(original, target)
            else:
                link_or_copy(original, target)


def with_other_path(content: bytes, old: bytes, new: bytes) -> bytes:
    """In a binary, each string keeps its length, as conda has it."""
    if b"\0" not in content:
        return content.replace(old, new)
    return re.sub(
        re.escape(old) + rb"[^\0]*", lambda found: found[0].replace(old, new).ljust(len(found[0]), b"\0"), content
    )


def link_or_copy(original: Path, target: Path) -> None:
    try:
        target.hardlink_to(original)
    except OSError:  # The file system has no links, or the two lie on different ones.
        shutil.copy2(original, target)
