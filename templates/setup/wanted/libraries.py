"""Finds the system libraries that packages load and the image lacks.

`list FILE` writes their names, for apt_packages.py. `check` notes what still does not load or import.
In a prefix, `link` lets the packages find those libraries there.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import installed
from findings import note, quoted
from installed import CUDA_LIBRARIES, KNOWN, SITE, TORCH

PROVIDERS = json.loads(Path(__file__).with_name("libraries.json").read_text())
SHARED_OBJECT = re.compile(r"\.so(\.[\d.]+)?$")
OF_THE_DRIVER = re.compile(r"libcuda\.so|libnvidia-|libnvcuvid|libnvoptix")
NEEDS_A_GPU = re.compile(r"libcuda\.so|NVIDIA driver|CUDA driver|no CUDA|active drivers|DISPLAY", re.IGNORECASE)


def unresolved(files: list[str]) -> set[str]:
    found = set()
    for start in range(0, len(files), 200):
        listing = subprocess.run(["ldd", *files[start : start + 200]], cwd=SITE, capture_output=True, errors="replace")
        found |= set(re.findall(r"(\S+) => not found", listing.stdout))
    return found


def missing_libraries(packages: dict[str, list[str]]) -> dict[str, set[str]]:
    """For each package. One that another package brings is loaded by that, as torch's are."""
    # Not so a library of the system's: a private libGL, such as Open3D's, serves no one else.
    present = {path.name for path in Path(sys.prefix, "lib").rglob("*.so*")} - PROVIDERS.keys()
    present |= set(subprocess.check_output(["/sbin/ldconfig", "-p"], text=True).split())
    missing = {}
    for name, files in packages.items():
        needed = unresolved([each for each in files if SHARED_OBJECT.search(each)])
        needed |= set(KNOWN["loaded_by_name"].get(name, ()))
        missing[name] = {each for each in needed - present if not OF_THE_DRIVER.match(each)}
    return {name: libraries for name, libraries in missing.items() if libraries}


def link_to_prefix(files: list[str]) -> None:
    """Python's own search path leads to the prefix's libraries, but it does not apply to a file that has a RUNPATH."""
    folder = Path(sys.prefix, "lib")
    held = {name for name in PROVIDERS if (folder / name).exists()}
    for name in files if unresolved(files) & held else ():
        path = Path(SITE, name)
        if unresolved([name]) & held and b"(RUNPATH)" in subprocess.check_output(["readelf", "-d", str(path)]):
            way, draft = os.path.relpath(folder, path.parent), f"{path}.new"  # The file may be a link into a cache.
            subprocess.check_call(["patchelf", "--add-rpath", f"$ORIGIN/{way}", "--output", draft, str(path)])
            Path(draft).replace(path)


def main() -> None:
    folders = installed.metadata_folders()
    packages = {name: installed.files_of(folders[name]) for name in sorted(folders.keys() - {*TORCH, *CUDA_LIBRARIES})}
    if sys.argv[1] == "link":
        for files in packages.values():
            link_to_prefix([each for each in files if SHARED_OBJECT.search(each)])
        return
    missing = missing_libraries(packages)
    if sys.argv[1] == "list":
        installed.replace_text(Path(sys.argv[2]), "\n".join(sorted(set().union(*missing.values()))))
        return
    for name, libraries in missing.items():
        message = f"Parts of {name} load {', '.join(sorted(libraries))}, which the image lacks."
        note("library-missing", message, "If you use those parts, add the library's package to `wanted_apt`.")

    for name in installed.BROKEN.read_text().split():
        module = installed.main_module(name, packages.get(name, []))
        error = module and installed.import_error(f"import {module}")
        if error and not NEEDS_A_GPU.search(error):
            message = f"{name} is installed, but `import {module}` fails. {quoted(error).rstrip('.')}."
            note("package-does-not-import", message, "Name another version of it, or what it lacks, in `wanted`.")
    installed.BROKEN.unlink()


if __name__ == "__main__":
    main()
