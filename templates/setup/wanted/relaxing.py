"""Installs each wanted package as written if it can, and otherwise the nearest release that installs."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from findings import note, quoted
from halving import install_what_fits
from installed import canonical
from installer import ADDRESS_FAILED, BUILD_FAILED, Installer, uv

GIT_ARCHIVES = Path(os.environ.get("MATRIXBUILD_INPUTS", "/"), "git")
CHATTER = re.compile(r"^ *(Using Python|Resolved|warning:|Download|Building|Built|Updat).*", re.MULTILINE)


class Wanted(NamedTuple):
    name: str
    text: str
    unpinned: str  # Without its version or address.
    has_address: bool

    @property
    def can_be_unpinned(self) -> bool:
        # Under an address's name, the index may have someone else's package.
        return self.text != self.unpinned and not self.has_address

    @property
    def to_install(self) -> str:
        """The source that the host has fetched from git, if it has. Its real name may be another."""
        archive = GIT_ARCHIVES / f"{self.name}.tar"
        if not (self.has_address and archive.exists()):
            return self.text
        folder = Path(tempfile.gettempdir(), "git", self.name)
        if not folder.exists():
            shutil.unpack_archive(str(archive), folder)
        address = Path(*folder.iterdir(), *re.findall(r"subdirectory=([^&\s]+)", self.text)).as_uri()
        return address if re.fullmatch(r"[\w.-]+", self.unpinned) else re.sub(r"git\+\S+", address, self.text)


class Relaxer:
    def __init__(self, installer: Installer, date: str | None, audio_index: str | None) -> None:
        self._installer, self._date, self._audio_index = installer, date, audio_index

    def install_all(self, packages: list[Wanted]) -> dict[Wanted, str]:
        """Returns those that cannot be installed at all. What can be had as written comes first, and then stays."""
        failures = install_what_fits(packages, self._install_as_written, is_blamed)
        return {item: why for item, why in failures.items() if not self._install_nearest(item, why)}

    def _index_flags(self, packages: list[Wanted]) -> list[str]:
        has_audio = self._audio_index and any(item.name == "torchaudio" for item in packages)
        return [f"--index={self._audio_index}", "--index-strategy=unsafe-best-match"] if has_audio else []

    def _install_as_written(self, packages: list[Wanted]) -> str | None:
        texts, flags = [item.to_install for item in packages], self._index_flags(packages)
        flags += self._installer.as_of(self._date, [item.name for item in packages]) if self._date else []
        output = self._installer.install(texts, flags)
        if output and self._date and has_no_dates(output):
            message = f"The package index gives no dates, so the packages are today's, not those of {self._date}."
            note("index-has-no-dates", message, "Use an index that gives upload times, as PyPI does, or pin versions.")
            self._date = None
            return self._install_as_written(packages)
        if output and len(packages) == 1 and needs_this_environment(output):
            output = self._installer.install(texts, [*flags, "--no-build-isolation"])
        for item in packages if output is None else ():
            if not item.has_address or item.name in self._installer.versions:
                self._installer.keep(item.unpinned if item.has_address else item.text)
        return output

    def _install_nearest(self, item: Wanted, why: str) -> bool:
        for text, flags in _alternatives(item, failed_to_build=item.name in map(canonical, BUILD_FAILED.findall(why))):
            flags = [*flags, *self._index_flags([item]), f"--upgrade-package={item.name}"]
            output = self._installer.install_near(self._date, [text], flags)
            if output and needs_this_environment(output):
                output = self._installer.install_near(self._date, [text], [*flags, "--no-build-isolation"])
            if output is None:
                if item.name in self._installer.versions:
                    self._installer.keep(item.unpinned)
                    self._note(item, text in (item.text, item.to_install), why)
                return True
        return False

    def _note(self, item: Wanted, keeps_pin: bool, why: str) -> None:
        got = f"{item.name} {self._installer.versions.get(item.name)}"
        if keeps_pin:
            message = (
                f"{item.text} does not install as of {self._date}, so {got} is installed "
                f"as of a later date. {reason(why)}"
            )
            note("date-relaxed", message, "If the project fails with it, name versions in `wanted`.")
        else:
            message = f"{item.text} does not install here, so the image has {got}. {reason(why)}"
            note("pin-relaxed", message, "If the project fails with it, name another version in `wanted`.")


def _alternatives(item: Wanted, failed_to_build: bool) -> list[tuple[str, list[str]]]:
    """Requirements with uv's flags, nearest first. A wheel is preferred, since a failed build may take minutes."""
    wheel = [] if item.has_address else [f"--only-binary={item.name}"]
    found = [(item.to_install, wheel if failed_to_build else [])]
    if item.can_be_unpinned:
        name, _, marker = item.unpinned.partition(";")
        version = re.findall(r"[<>=~]=? ?(\d+(?:\.\d+)*)", item.text.partition(";")[0])[:1] or ["0"]
        condition = f" ;{marker}" if marker else ""
        found.append((f"{name}>={version[0]}{condition}", [*wheel, "--resolution=lowest-direct"]))
        found.append((f"{name}<{version[0]}{condition}", wheel))
    if item.can_be_unpinned or failed_to_build or item.to_install != item.text:  # A build may need its .git.
        found.append((item.text if item.has_address else item.unpinned, []))
    return found


def is_blamed(item: Wanted, output: str) -> bool:
    """Only a guess, which saves halving. Whatever it names is tried again on its own."""
    named = BUILD_FAILED.findall(output) + ADDRESS_FAILED.findall(output) + re.findall(r"you require ([\w.-]+)", output)
    return item.name in map(canonical, named)


def reason(output: str) -> str:
    errors = re.findall(r"^\s*((?:\w+Error|fatal|error): .*)", output.partition("[stderr]")[2], re.MULTILINE)
    own = re.sub(
        r"No solution found when resolving dependencies:|\n\s*(hint|help):(?s:.*)", "", CHATTER.sub("", output)
    )
    return quoted(f"{own.strip().splitlines()[0]}: {errors[-1]}" if errors else own)


def needs_this_environment(output: str) -> bool:
    """A setup.py that imports torch, NumPy or pkg_resources without asking for them, or one that asks for torch."""
    return bool(re.search("Failed to .*build|build backend", output) and re.search("No module named|torch<0", output))


def has_no_dates(output: str) -> bool:
    """An index may also lack the dates of a few files only, and PyTorch's own is not the one in question."""
    undated = re.search(r"([\w.-]+?)-\d\S* is missing an upload date", output)
    if not undated:
        return False
    with tempfile.NamedTemporaryFile("w", suffix=".in") as file:
        print(undated[1], file=file, flush=True)
        code, answer = uv("compile", "--no-deps", "--exclude-newer=2200-01-01", file.name)
    return code != 0 and "is missing an upload date" in answer
