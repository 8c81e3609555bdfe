"""Reads what an environment really holds, and writes it as JSON to the file named first."""

from __future__ import annotations

import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

BUILD_PACKAGES = ("numpy", "pybind11", "setuptools", "torch", "wheel")
BUILD_VARIABLES = re.compile(r"CC|CXX|.*FLAGS|.*PATH|CUDA.*|TORCH.*")
CUDA_HOME = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
OWN_FOLDERS = "/opt/matrixbuild/bin:/home/user/.local/bin:"  # On PATH for the user. A check finds no compiler there.
FINDINGS = Path(os.environ.get("MATRIXBUILD_FINDINGS", "/opt/matrixbuild/findings"))
# The compilers of a prefix see nothing of the machine that it lies on.
PREFIX = os.environ.get("MATRIXBUILD_PREFIX")


def run(*command: str) -> str:
    """Empty if the tool is missing or broken: judging that is the toolchain check's job."""
    if not shutil.which(command[0]):
        return ""
    return subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout.strip()


def torch_versions() -> dict[str, str]:
    # In a process of its own, because a mismatched torch can crash on import.
    script = (
        "import json, torch; print(json.dumps({'torch': str(torch.__version__),"
        "'torch_cuda': torch.version.cuda, 'torch_cxx11_abi': str(int(torch._C._GLIBCXX_USE_CXX11_ABI)),"
        "'torch_archs': torch.version.cuda and torch._C._cuda_getArchFlags()}))"
    )
    lines = run(sys.executable, "-c", script).splitlines()
    return dict(json.loads(lines[-1])) if lines else {}


def cudnn_version() -> str:
    # NVIDIA's packages put it in the multiarch folder, under a name like cudnn_version_v8.h, and most add a link.
    headers = [CUDA_HOME / "include/cudnn_version.h", Path("/usr/include/cudnn_version.h")]
    headers += sorted(Path("/usr/include").glob("*-linux-gnu/cudnn_version*.h"))
    text = next((header.read_text() for header in headers[: 1 if PREFIX else None] if header.is_file()), "")
    return ".".join(re.findall(r"^#define CUDNN_(?:MAJOR|MINOR|PATCHLEVEL) (\d+)", text, re.MULTILINE))


def torchvision_release(own: str) -> str:
    """conda-forge's 0.11.3 calls itself 0.11.0a0, after a file that the release never updated."""
    packaged = conda_packages(Path(sys.base_prefix)).get("torchvision", "").partition("=")[0]
    return packaged if packaged and "a0" in own else own


def versions(python_packages: dict[str, str]) -> dict[str, str]:
    nvcc = re.search(r", V([\d.]+)", run("nvcc", "--version"))
    release = re.search(r'PRETTY_NAME="(.*)"', run("cat", "/etc/os-release"))
    found = {
        "python": platform.python_version(),
        "gcc": run(*(os.environ.get("CXX") or "c++").split(), "-dumpfullversion", "-dumpversion"),
        "cuda": nvcc.group(1) if nvcc else "",
        "cudnn": cudnn_version(),
        "torchvision": torchvision_release(python_packages.get("torchvision", "")),
        "os": release.group(1) if release else "",
        **torch_versions(),
    }
    return {name: version for name, version in found.items() if version}


def pip_packages() -> dict[str, str]:
    if sys.version_info >= (3, 8):
        from importlib.metadata import distributions  # Not pip, which an environment may lack.

        listed = [(each.metadata["Name"], each.version) for each in distributions()]
    else:
        listing = run(sys.executable, "-m", "pip", "list", "--format=json", "--disable-pip-version-check")
        listed = [(each["name"], each["version"]) for each in json.loads(listing or "[]")]
    # Of two copies, the first on the path is the one that gets imported.
    found = {name.lower().replace("_", "-"): version for name, version in reversed(listed) if name}
    return dict(sorted(found.items()))


def conda_packages(prefix: Path) -> dict[str, str]:
    parts = (path.stem.rsplit("-", 2) for path in sorted(prefix.glob("conda-meta/*.json")))
    return {name: f"{version}={build}" for name, version, build in parts}


def apt_packages() -> dict[str, str]:
    rows = run("dpkg-query", "--show", "--showformat=${Package} ${Version}\\n").splitlines()
    return {name: version for name, _, version in (row.partition(" ") for row in rows)}


def apt_sources() -> dict[str, str]:
    """Advisories are filed under the source package, such as glibc for libc6. Its version follows where it differs."""
    rows = run("dpkg-query", "--show", "--showformat=${Package} ${Source}\\n").splitlines()
    return {name: source for name, _, source in (row.partition(" ") for row in rows) if source}


def compiler_inputs(measured: dict[str, str], packages: dict[str, dict[str, str]]) -> str:
    """A hash of all that a compiler sees here. Other Python packages stay out, so wheels outlive them."""
    scratch = os.environ.get("MATRIXBUILD_SCRATCH", "\0")  # enter.sh puts a new folder on PATH each time.
    seen = {
        "versions": {name: version for name, version in measured.items() if name != "torchvision"},
        "packages": {**packages, "pip": {name: packages["pip"].get(name) for name in BUILD_PACKAGES}},
        "variables": {
            name: value.replace(scratch, "").replace(OWN_FOLDERS, "")
            for name, value in os.environ.items()
            if BUILD_VARIABLES.fullmatch(name)
        },
    }
    total, place = hashlib.sha256(), os.fsencode(PREFIX or "")

    def add(content: bytes) -> None:
        """Where a prefix lies does not count, so that its wheels serve another."""
        total.update(content.replace(place, b"") if place else content)

    add(os.fsencode(json.dumps(seen, sort_keys=True, ensure_ascii=False)))
    site = Path(sysconfig.get_path("purelib"))
    folders = [
        CUDA_HOME / "include",
        site / "torch/include",
        site / "torch/utils",
        Path(sys.base_prefix, "include"),
    ]
    systems = [] if PREFIX else [Path("/usr/include"), Path("/usr/local/include"), Path("/opt/compiler")]
    for folder in [*folders, *systems]:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and path.suffix != ".pyc" and os.access(path, os.R_OK):
                add(os.fsencode(path) + path.read_bytes())
    return total.hexdigest()


def main() -> None:
    packages = {"pip": pip_packages(), "conda": conda_packages(Path(sys.base_prefix))}
    if not PREFIX:
        packages.update({f"conda-{name}": conda_packages(Path("/opt", name)) for name in ("gcc", "cuda", "sanitizer")})
        packages.update({"apt": apt_packages(), "apt-source": apt_sources()})
    measured = versions(packages["pip"])
    report = {
        "python": sys.executable,
        "prefix": sys.prefix,
        "versions": measured,
        "packages": packages,
        "compiler_inputs": compiler_inputs(measured, packages),
        "findings": [json.loads(path.read_text()) for path in sorted(FINDINGS.glob("*.json"))],
    }
    Path(sys.argv[1]).write_text(json.dumps(report))


if __name__ == "__main__":
    main()
