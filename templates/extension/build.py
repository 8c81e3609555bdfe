"""Compiles the user's own extension. The wheel lands in dist/, beside the job."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from build_wheel import apply_patch, unpack


def patched_project(job: dict[str, Any]) -> Path:
    source = unpack(job["archive"])
    for patch in job["patches"]:
        apply_patch(source, Path(patch))
    return source / str(job["subdirectory"])


def with_own_programs() -> dict[str, str]:
    """The check's packages may bring programs, such as cmake or pytest."""
    folders, own = os.get_exec_path(), str(Path(sys.executable).parent)
    return dict(os.environ, PATH=os.pathsep.join(folders if own in folders else [own, *folders]))


def main() -> None:
    job_file = Path(sys.argv[1])
    job, dist = json.loads(job_file.read_text()), str(job_file.with_name("dist"))
    project = patched_project(job)
    if not any((project / name).is_file() for name in ("setup.py", "pyproject.toml")):
        sys.exit(f"error: the source has neither setup.py nor pyproject.toml in {job['subdirectory']!r}")
    environment = dict(with_own_programs(), TORCH_CUDA_ARCH_LIST=";".join(job["archs"]), MAX_JOBS=str(job["jobs"]))
    environment.update(job["environment"])
    if job["arguments"]:
        command = ["setup.py", "bdist_wheel", "--dist-dir", dist, *job["arguments"]]
    else:
        # Not isolated, since it is this torch that the extension must be built against.
        flags = ["--verbose", "--no-build-isolation", "--no-deps", "--no-index", "--no-cache-dir"]
        command = ["-m", "pip", "wheel", *flags, "--wheel-dir", dist, "."]
    code = subprocess.run([sys.executable, *command], cwd=project, env=environment).returncode
    sys.exit(code if code >= 0 else 128 - code)


if __name__ == "__main__":
    main()
