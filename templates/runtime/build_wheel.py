"""Unpacks, patches and compiles a check's source. The wheel lands in dist/, beside the job."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any, Callable

from cmake_wheel import build_with_cmake, cmake_variables, cuda_options
from light_compiler import build_with_light_headers


def unpack(archive: str) -> Path:
    folder = Path(tempfile.mkdtemp())
    shutil.unpack_archive(archive, folder)
    (source,) = folder.iterdir()
    os.environ["MATRIXBUILD_SOURCE"] = str(source)  # For the compiler wrappers of cached.sh.
    return source


def apply_patch(source: Path, patch: Path) -> None:
    command = ["patch", "--batch", "--forward", "--fuzz=0", "--strip=1", "--input", str(patch)]
    if subprocess.run(command, cwd=source).returncode:
        sys.exit(f"error: the patch {patch.name} does not apply to {source.name}")


def patched_project(job: dict[str, Any]) -> Path:
    source = unpack(job["archive"])
    for patch in job["patches"]:
        apply_patch(source, Path(patch))
    return source / str(job["subdirectory"])


def remove_earlier_builds(project: Path) -> None:
    """setuptools would skip the compile, and pack whatever it finds there. Repositories and releases have them too."""
    for pattern in ("lib", "lib.*", "temp.*", "bdist.*"):
        for folder in project.glob(f"build/{pattern}"):
            shutil.rmtree(folder, ignore_errors=True)


def with_own_programs() -> dict[str, str]:
    """The check's packages may bring programs, such as cmake or pytest."""
    folders, own = os.get_exec_path(), str(Path(sys.executable).parent)
    return dict(os.environ, PATH=os.pathsep.join(folders if own in folders else [own, *folders]))


def run_build(job_file: Path, build: Callable[[dict[str, str]], int]) -> None:
    """`build` takes the environment, and returns its exit code."""
    job = json.loads(job_file.read_text())
    environment = dict(with_own_programs(), TORCH_CUDA_ARCH_LIST=";".join(job["archs"]), MAX_JOBS=str(job["jobs"]))
    environment.update(cmake_variables(job["archs"], job["jobs"]), **job["environment"])
    if job["headers"] == "light":
        code = build_with_light_headers(build, environment, job_file.parent)
    else:
        code = build(environment)
    sys.exit(code if code >= 0 else 128 - code)


def build_wheel(job_file: Path, environment: dict[str, str]) -> int:
    job, dist = json.loads(job_file.read_text()), str(job_file.with_name("dist"))
    project = patched_project(job)
    environment = dict(environment, MATRIXBUILD_SOURCE=os.environ["MATRIXBUILD_SOURCE"])
    options = cuda_options(project, job["archs"])
    if options:  # The instructions' own come after these, and so overrule them.
        environment["CMAKE_ARGS"] = " ".join([*options, environment.get("CMAKE_ARGS", "")]).strip()
    if not any((project / name).is_file() for name in ("setup.py", "pyproject.toml")):
        if (project / "CMakeLists.txt").is_file():
            return build_with_cmake(project, [*options, *job["arguments"]], environment, dist)
        sys.exit(f"error: the source has neither setup.py nor pyproject.toml in {job['subdirectory']!r}")
    remove_earlier_builds(project)
    if job["with_pip"]:
        # Not isolated, since it is this torch that the extension must be built against.
        flags = ["--verbose", "--no-build-isolation", "--no-deps", "--no-index", "--no-cache-dir"]
        flags += [f"--config-settings={each}" for each in job["config_settings"]]
        command = ["-m", "pip", "wheel", *flags, "--wheel-dir", dist, "."]
    else:  # pip no longer hands arguments to setup.py.
        command = ["setup.py", "bdist_wheel", "--dist-dir", dist, *job["arguments"]]
    return subprocess.run([sys.executable, *command], cwd=project, env=environment).returncode


if __name__ == "__main__":
    run_build(Path(sys.argv[1]), partial(build_wheel, Path(sys.argv[1])))
