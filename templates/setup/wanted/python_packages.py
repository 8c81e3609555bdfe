"""python_packages.py WANTED.JSON [UV FLAG...]: installs the wanted packages, and notes those that cannot be had."""

from __future__ import annotations

import json
import os
import re
import sys
from pathlib import Path

import installed
from findings import note
from installed import CUDA_LIBRARIES, canonical
from installer import Installer
from mending import mend
from relaxing import Relaxer, Wanted, reason

NUMPY_2_RELEASED = "2024-06-16"
SETUPTOOLS_69 = "2024-05-01"
LAST_TORCHAUDIO = (2, 11)  # From there on, a release serves later torches too.
FIRST_TORCHAUDIO_WITH_CUDA = (1, 10)
TORCHAUDIO = {"2.0.0": "2.0.1", "2.0.1": "2.0.2"}  # The releases whose number is not torch's.
# From the table in torchcodec's README. Its requirements do not name torch.
TORCHCODEC = {
    (2, 4): "<0.1",
    (2, 5): "==0.1.*",
    (2, 6): "==0.2.*",
    (2, 7): ">=0.3,<0.6",
    (2, 8): ">=0.6,<0.8",
    (2, 9): ">=0.8,<0.10",
    (2, 10): "==0.10.*",
}
LOCK = Path(os.environ.get("MATRIXBUILD_INPUTS", "/"), "lock.txt")


def turn_back(installer: Installer, date: str, packages: list[Wanted]) -> None:
    """These came with torch. Projects use them without naming them, and each has since dropped much."""
    for name in sorted({"numpy", "pillow"} & installer.versions.keys() - {item.name for item in packages}):
        installer.install([name], installer.as_of(date, [name]))
    # Today's has no pkg_resources, and breaks beside an old `packaging`. Much older ones do not build for torch.
    if "setuptools" in installer.versions and all(item.name != "setuptools" for item in packages):
        installer.install(
            ["setuptools"], [f"--exclude-newer={max(date, SETUPTOOLS_69)}", "--reinstall-package=setuptools"]
        )
    # Wheels from before NumPy 2 set no upper limit, yet do not load under it.
    asks_for_2 = any(re.match(r"numpy[>=~]=2", item.text.lower()) for item in packages)
    if date < NUMPY_2_RELEASED and not asks_for_2:
        has_2 = not installer.versions.get("numpy", "1.").startswith("1.")
        if not has_2 or installer.install(["numpy<2"], []) is None:
            installer.limit("numpy<2")


def companion_limits(torch: str) -> list[str]:
    """xformers and triton need none: their requirements, or torch's, name the release."""
    release, _, variant = torch.partition("+")
    series = tuple(int(each) for each in re.findall(r"\d+", release)[:2])
    limits = [f"torchcodec{TORCHCODEC[series]}"] if series in TORCHCODEC else []
    if series and series <= LAST_TORCHAUDIO:
        has_variant = variant.startswith("cu") and series >= FIRST_TORCHAUDIO_WITH_CUDA
        own = f"{TORCHAUDIO.get(release, release)}+{variant}" if has_variant else "{}.{}.*".format(*series)
        limits.append("torchaudio==" + re.sub(r"^1\.", "0.", own))
    return limits


def hold_companions(installer: Installer) -> str | None:
    """Returns the index that has torchaudio for this CUDA variant, unless PyPI does."""
    torch = installer.versions.get("torch", "")
    for limit in companion_limits(torch):
        installer.limit(limit)
    variant = torch.partition("+")[2]
    if not variant.startswith("cu"):
        return None
    return "{}/{}".format(os.environ.get("TORCH_MIRROR", "https://download.pytorch.org/whl"), variant)


def note_cuda_libraries(packages: list[Wanted], held: dict[str, str]) -> None:
    askers = {item.name: ["`wanted`"] for item in packages if item.name in CUDA_LIBRARIES}
    extras = {item.name: re.findall(r"[\w.-]+", "".join(re.findall(r"\[.*?\]", item.unpinned))) for item in packages}
    for name, folder in installed.metadata_folders().items():
        metadata = folder / "METADATA"
        text = metadata.read_text(errors="replace") if metadata.is_file() and name not in installed.TORCH else ""
        for needed, rest in re.findall(r"^Requires-Dist: ([\w.-]+)(.*)", text, re.MULTILINE):
            extra = re.search(r"extra == .([\w.-]+)", rest)
            if canonical(needed) in CUDA_LIBRARIES and (not extra or extra[1] in extras.get(name, ())):
                askers.setdefault(canonical(needed), []).append(name)
    for library in sorted(askers.keys() - held.keys()):
        message = f"{library}, which {askers[library][0]} asks for, is left out: it is not of this image's CUDA."
        note("cuda-package-left-out", message, "If it is needed, name a release that is built for this CUDA.")


def main() -> None:
    wanted = json.loads(Path(sys.argv[1]).read_text())
    packages = [Wanted(**each) for each in wanted["packages"]]
    installer = Installer(wanted["limits"], sys.argv[2:])
    for requirement in wanted["required"]:
        installer.keep(requirement)
    if wanted["installed"] is not None:  # By an earlier step. They move only if a name needs that.
        for name in {*wanted["installed"], "numpy"} & installer.versions.keys():
            installer.keep(f"{name}=={installer.versions[name]}")
    elif wanted["as_of"]:
        turn_back(installer, wanted["as_of"], packages)
    relaxer = Relaxer(installer, wanted["as_of"], hold_companions(installer))
    failures = relaxer.install_all(
        [each for each in packages if each.name not in CUDA_LIBRARIES - installer.versions.keys()]
    )
    locked = {canonical(line.partition("==")[0]) for line in LOCK.read_text().split()} if LOCK.exists() else set()
    for item, output in failures.items():
        if item.name in locked - installer.versions.keys():  # It was had once, and a locked build must not lose it.
            sys.exit(output)
        if item.to_install == item.text and item.has_address:
            fix = "Check its address. If that was only out of reach for now, run again with --upgrade."
        else:
            fix = "Correct its name in `wanted`, choose a Python or torch that it supports, or remove it."
        note("package-left-out", f"{item.text} is left out. {reason(output)}", fix)
    broken = mend(installer, [each for each in packages if each not in failures], wanted["names"], wanted["as_of"])
    earlier = installed.BROKEN.read_text().split() if installed.BROKEN.exists() else []
    installed.replace_text(installed.BROKEN, "\n".join([*earlier, *broken]))
    if wanted["installed"] is None:
        note_cuda_libraries(packages, installer.versions)


if __name__ == "__main__":
    main()
