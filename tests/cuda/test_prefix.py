"""A real prefix, under a path that holds `arch`. It needs no engine."""

import os
import platform
import shutil
import subprocess
import sys

import pytest

from matrixbuild.util.files import SHIPPED

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="A prefix needs x86_64.")
JUST_IN_TIME = """
import sys
from torch.utils.cpp_extension import load
load("k", ["k.cu"], extra_cuda_cflags=[f"-I{sys.prefix}/include"], build_directory=".", is_python_module=False)
"""


def test_the_example_starts_in_a_prefix_and_in_one_that_is_made_again_from_its_recipe(cli, tmp_path):
    shutil.copytree(SHIPPED / "examples/project", tmp_path / "softclip")
    prefix = tmp_path / "research/env"
    flags = ["--project", "softclip", "--write", "--gpu", "RTX 5090", "--torch-source", "pypi", "--prefix", prefix]
    result = cli("run", "--json", *flags)
    assert (result.code, set(result.statuses.values())) == (0, {"compiled"}), result.out

    def activated(script, folder):
        return subprocess.check_output(["bash", "-ec", f". {prefix}/activate; {script}"], cwd=folder, text=True)

    assert "Both extensions are loaded." in activated("python demo.py", tmp_path / "softclip")
    (tmp_path / "k.cu").write_text("__global__ void k(int* cell) { *cell = 1; }")
    (tmp_path / "build.py").write_text(JUST_IN_TIME)
    assert "sm_120" in activated("python build.py; cuobjdump --list-elf k.so", tmp_path)

    recipe, again, fresh = tmp_path / "recipe", tmp_path / "again", tmp_path / "fresh"
    shutil.copytree(prefix / "recipe", recipe)
    shutil.rmtree(prefix)
    subprocess.run(
        [sys.executable, SHIPPED / "scripts/lib/fetch_conda.py", "micromamba", tmp_path / "tool"], check=True
    )
    create = [tmp_path / "tool/bin/micromamba", "env", "create", "--yes", "--no-rc", "--prefix", again]
    variables = os.environ | {"HOME": str(tmp_path), "MAMBA_SSL_VERIFY": os.environ.get("SSL_CERT_FILE", "true")}
    subprocess.run([*create, "--file", "environment.yml"], cwd=recipe, env=variables, check=True)
    install = [
        "-m",
        "pip",
        "install",
        "--no-cache-dir",
        "--no-compile",
        "--no-deps",
        "--requirement",
        "requirements.txt",
    ]
    subprocess.run([again / "bin/python", *install], cwd=recipe, check=True)
    shutil.copy(recipe / "own_libstdcxx.pth", next(again.glob("lib/python3.*/site-packages")))
    shutil.copytree(SHIPPED / "examples/project", fresh)
    subprocess.run(["patch", "-p1", "--input", recipe / "project.patch"], cwd=fresh, check=True)
    shutil.move(fresh / "softclip", tmp_path / "unused")  # The wheel has that package, with its compiled module.
    said = subprocess.check_output([again / "bin/python", "demo.py"], cwd=fresh, text=True)
    shutil.rmtree(again)
    assert "Both extensions are loaded." in said
