"""portable_wheel.py WHEEL FOLDER REQUIREMENT...: runs in the image, on auditwheel's own Python."""

from __future__ import annotations

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PREFIX = os.environ.get("MATRIXBUILD_PREFIX")
TORCH = "torch c10 caffe2 shm iomp mkl_"
CUDA = "cuda cudnn cublas cufft cufile cupti curand cusolver cusparse nccl npp nv"
# These must be the ones that go with the machine's driver or its launcher.
MACHINE = "EGL GL OpenGL mpi"
LEFT_OUT = [f"--exclude=lib{start}*" for start in f"{TORCH} {CUDA} {MACHINE}".split()]
# Newer releases bring OpenMP under its plain name, and a second copy would not obey torch.set_num_threads.
LEFT_OUT += [
    f"--exclude={path.name}" for path in Path(PREFIX or "/opt/conda", "lib").glob("*/site-packages/torch/lib/libgomp*")
]


def tool(*arguments: str | Path, check: bool = True) -> bool:
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])  # For patchelf.
    command = [sys.executable, "-I", "-m", *map(str, arguments)]
    libraries = {"LD_LIBRARY_PATH": f"{PREFIX}/lib"} if PREFIX and arguments[0] == "auditwheel" else {}
    return not subprocess.run(command, env=dict(os.environ, PATH=path, **libraries), check=check).returncode


def forget_prefix(folder: Path) -> None:
    """conda's compilers write the prefix's path into each binary. The wheel must load in another one too."""
    patchelf = str(Path(sys.executable).with_name("patchelf"))
    for binary in folder.rglob("*.so*"):
        listed = subprocess.run([patchelf, "--print-rpath", binary], capture_output=True, text=True).stdout.strip()
        kept = [each for each in listed.split(":") if not each.startswith(f"{PREFIX}/")]
        if ":".join(kept) != listed:
            change = ["--force-rpath", "--set-rpath", ":".join(kept)] if kept else ["--remove-rpath"]
            subprocess.run([patchelf, *change, binary], check=True)


def with_requirements(wheel: Path, requirements: list[str]) -> Path:
    folder = Path(tempfile.mkdtemp())
    tool("wheel", "unpack", "--dest", folder, wheel)
    if PREFIX:
        forget_prefix(folder)
    (metadata,) = folder.glob("*/*.dist-info/METADATA")
    added = "".join(f"Requires-Dist: {each}\n" for each in requirements).encode()
    metadata.write_bytes(re.sub(rb"(?m)^Version: .*\n", lambda line: line[0] + added, metadata.read_bytes(), count=1))
    tool("wheel", "pack", "--dest-dir", folder, metadata.parent.parent)
    return next(folder.glob("*.whl"))


def with_libraries(wheel: Path) -> Path:
    """One that auditwheel refuses keeps its tag, which promises nothing. Its probe says whether it loads."""
    folder = Path(tempfile.mkdtemp())
    if not tool("auditwheel", "repair", "--plat=auto", *LEFT_OUT, "--wheel-dir", folder, wheel, check=False):
        return wheel
    repaired = next(folder.glob("*.whl"), wheel)
    needed = [int(minor) for minor in re.findall(r"manylinux_2_(\d+)", repaired.name)]
    # With a C++ runtime that is newer than the image's glibc, pip would refuse the wheel in its own image.
    if needed and min(needed) > int(platform.libc_ver()[1].split(".")[1]):
        tool("wheel", "tags", "--remove", f"--platform-tag=linux_{platform.machine()}", repaired)
        return next(folder.glob("*.whl"))
    return repaired


def main() -> None:
    wheel, folder, *requirements = sys.argv[1:]
    Path(folder).mkdir()
    shutil.copy(with_libraries(with_requirements(Path(wheel), requirements)), folder)


if __name__ == "__main__":
    main()
