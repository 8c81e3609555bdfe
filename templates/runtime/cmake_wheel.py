"""Tells CMake the architectures, and makes a wheel of the modules that a bare CMakeLists.txt builds."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from light_compiler import torch_folder

SETUP = """
from setuptools import Distribution, setup
class Compiled(Distribution):
    def has_ext_modules(self): return True
setup(name={name!r}, version="0", packages=[""], package_data={{"": ["*.so", "*.so.*"]}}, distclass=Compiled)
"""


def cmake_variables(archs: list[str], jobs: int) -> dict[str, str]:
    """CMake reads these, also when a setup.py or scikit-build-core starts it. A bare number means code and PTX."""
    targets = (arch.replace(".", "").replace("+PTX", "") + ("" if "+PTX" in arch else "-real") for arch in archs)
    prefixes = [str(torch_folder()), sysconfig.get_path("purelib"), os.environ.get("CMAKE_PREFIX_PATH")]
    return {
        "CUDAARCHS": ";".join(targets),
        "CMAKE_BUILD_PARALLEL_LEVEL": str(jobs),
        "CMAKE_PREFIX_PATH": os.pathsep.join(filter(None, prefixes)),
    }


def cuda_options(project: Path, archs: list[str]) -> list[str]:
    """Many a CMakeLists.txt builds only for the CPU, or for every GPU, unless an option of its own says otherwise."""
    lists = project / "CMakeLists.txt"
    text = re.sub(r"#.*", "", lists.read_text(errors="replace")) if archs and lists.is_file() else ""
    options = dict.fromkeys(re.findall(r"(?i:option)\s*\(\s*((?:\w+_)?(?:USE|WITH|ENABLE|BUILD)_CUDA)\s", text), "ON")
    for name, choices in re.findall(r"(?i)set_property\s*\(\s*CACHE\s+(\w+)\s+PROPERTY\s+STRINGS\s([^)]*)", text):
        cuda = re.search(r"(?i)\bcuda\b", choices)
        if cuda:
            options[name] = cuda[0]
    for name in re.findall(r"(?i:set)\s*\(\s*(\w*COMPUTE_CAPABILIT(?:Y|IES))\s[^)]*\bCACHE\b", text):
        options[name] = ";".join(re.sub(r"\.|\+PTX", "", arch) for arch in archs)
    return [f"-D{name}={value}" for name, value in options.items()]


def build_with_cmake(project: Path, options: list[str], environment: dict[str, str], dist: str) -> int:
    source = Path(environment["MATRIXBUILD_SOURCE"])
    before, build = set(source.rglob("*")), tempfile.mkdtemp(dir=source)
    ours = [f"-D{name}_EXECUTABLE={sys.executable}" for name in ("PYTHON", "Python", "Python3")]
    ours += ["-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_BUILD_WITH_INSTALL_RPATH=ON", "-DCMAKE_INSTALL_RPATH=$ORIGIN"]
    for step in (["-S", str(project), "-B", build, *ours, *options], ["--build", build]):
        code = subprocess.call(["cmake", *step], env=environment)
        if code:
            return code
    packed = Path(tempfile.mkdtemp())
    for path in sorted(set(source.rglob("*.so*")) - before):
        if path.is_file() and re.search(r"\.so(\.\d+)*$", path.name):
            # CMake puts "lib" before a module's name unless it is told not to.
            is_module = (
                path.name.startswith("lib") and f"PyInit_{path.name[3:].split('.')[0]}".encode() in path.read_bytes()
            )
            shutil.copy(path, packed / (path.name[3:] if is_module else path.name))
    if not any(packed.iterdir()):
        sys.exit("error: CMake built no shared library")
    setup = SETUP.format(name=source.name + "_cmake")
    return subprocess.call([sys.executable, "-c", setup, "-q", "bdist_wheel", "--dist-dir", dist], cwd=packed)
