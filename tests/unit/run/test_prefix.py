"""The parts of --prefix that need no download."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matrixbuild.app import prefix as app
from matrixbuild.render.context import Renderer
from matrixbuild.run.prefix.base import CondaPackages
from matrixbuild.run.prefix.folder import PrefixFolder, with_other_path
from matrixbuild.run.prefix.recipe import at_commit
from matrixbuild.util.files import SHIPPED
from matrixbuild.workspace.folder import Workspace
from support.projects import write

ENTRY = ["--python", "3.10", "--gcc", "11", "--cuda", "12.4", "--torch", "2.5.1"]


@pytest.fixture(autouse=True)
def glibc(monkeypatch):
    def become(version):
        monkeypatch.setattr(app, "host_glibc", lambda: version)

    become("2.36")
    return become


@pytest.fixture
def renderer():
    workspace = Workspace.find(SHIPPED / "matrix.yaml")
    return Renderer(workspace.template_folders, workspace.facts)


@pytest.mark.parametrize(
    ("host", "versions", "cause"),
    [("2.36", "--cuda 11.8 --torch 2.5.1", "no-conda-toolkit"), ("2.17", "--cuda 12.8 --torch 2.8.0", "glibc-too-old")],
)
def test_plan_says_what_a_prefix_cannot_hold_and_its_nearest_is_planned(cli, glibc, host, versions, cause):
    glibc(host)
    asked = ["--python", "3.10", "--gcc", "11", *versions.split()]
    assert cli("plan", "--json", *asked).json["combinations"][0]["status"] == "planned"
    (planned,) = cli("plan", "--json", "--prefix", "env", *asked).json["combinations"]
    assert (planned["status"], planned["reasons"][0]["cause"]) == ("excluded", cause)
    nearest = planned["reasons"][0]["fix"].partition("in a prefix is ")[2].removesuffix(".").split()
    assert nearest and cli("plan", "--json", "--prefix", "env", *nearest).json["combinations"][0]["status"] == "planned"


def test_a_project_for_cuda_11_is_moved_to_a_toolkit_that_conda_forge_has(cli):
    plan = ["plan", "--json", "--project", SHIPPED / "examples/project", "--gpu", "A100"]
    assert cli(*plan).json["combinations"][0]["cuda"].startswith("11.")
    assert cli(*plan, "--prefix", "env").json["combinations"][0]["cuda"].startswith("12.")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--prefix", "mine", *ENTRY], "matrixbuild did not make it"),
        (["--prefix", "mine/notes.txt", *ENTRY], "matrixbuild did not make it"),
        (["--prefix", "my env", *ENTRY], "has ' ' in its path"),
        (["--prefix", "x" * 200, *ENTRY], "longer than 200 bytes"),
        (["--prefix", "env"], "A prefix holds one combination"),
        (["--prefix", "env", *ENTRY[:-1], "latest"], "a numbered release"),
        (["--prefix", "env", "--staging", "localhost/x", *ENTRY], "--staging is for images"),
        (["--prefix", "env", "--probe-only", *ENTRY], "matrixbuild verify --prefix"),
        (["--no-sandbox", *ENTRY], "goes only with --prefix"),
    ],
)
def test_what_cannot_be_a_prefix_is_refused_and_nothing_is_written(cli, tmp_path, arguments, said):
    write(tmp_path, {"mine/notes.txt": "notes"})
    result = cli("run", "--cache", tmp_path / "cache", *arguments)
    assert result.code == 2 and said in result.err, result.err
    assert {path.name for path in tmp_path.iterdir()} <= {"mine", "cache"}
    assert contents(tmp_path / "mine") == {"notes.txt": "notes"}


def test_a_system_that_forbids_the_sandbox_stops_the_run(cli, tmp_path, monkeypatch):
    refusal = "#!/bin/sh\necho 'bwrap: No permissions to create a new namespace'; exit 1"
    tools = tmp_path / "cache/packages/host-tools/bubblewrap"
    write(tools, {"bin/bwrap": refusal, "installed": ""})
    (tools / "bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tools / "bin"), prepend=os.pathsep)
    result = cli("run", "--cache", tmp_path / "cache", "--prefix", "env", *ENTRY)
    assert result.code == 3 and "No permissions" in result.err and "--no-sandbox" in result.err
    assert not (tmp_path / "env").exists()


def test_with_no_engine_run_and_doctor_name_the_prefix(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
    assert "--prefix DIR" in cli("run", "--cache", tmp_path / "cache", *ENTRY).err
    assert "--prefix DIR" in cli("doctor").out


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".matrixbuild" not in path.parts)
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def with_base(folder, release):
    folder.claim()
    folder.remove_base()
    write(folder.base.path, {"bin/tool": f"#!{folder.base.path}/bin/python", f"lib{release}/x": release})
    write(folder.base.path, {"conda-meta/x.json": json.dumps({"release": release}), "opt/matrixbuild/pins.txt": ""})


@pytest.mark.parametrize("renames", range(12))
def test_a_replacement_and_its_undoing_can_be_cut_off_anywhere(tmp_path, monkeypatch, renames):
    folder = PrefixFolder(tmp_path / "env")
    with_base(folder, "1")
    folder.replace_with_base()
    assert folder.keep() is None
    write(folder.path, {"data/mine": "mine"})
    before = contents(folder.path)
    assert before["bin/tool"] == f"#!{folder.path}/bin/python"

    with_base(folder, "2")
    rename, left = Path.rename, iter(range(renames))

    def rename_until_killed(path, target):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return rename(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", rename_until_killed)
        folder.replace_with_base()
        folder.put_back()
    folder.claim()
    folder.put_back()
    assert contents(folder.path) == before

    folder.replace_with_base()
    assert folder.keep() is None
    assert {"lib2/x", "data/mine"} <= contents(folder.path).keys() and not (folder.path / "lib1").exists()


@given(st.lists(st.sampled_from([b"/old/base", b"/old/base/lib", b"\0", b":", b"text"])))
def test_a_binary_keeps_its_size_and_the_place_of_each_string(parts):
    binary = b"\0" + b"".join(parts) + b"\0"
    moved = with_other_path(binary, b"/old/base", b"/old")
    assert len(moved) == len(binary)
    for start in (index + 1 for index, byte in enumerate(binary) if byte == 0):
        assert moved[start:].partition(b"\0")[0] == binary[start:].partition(b"\0")[0].replace(b"/old/base", b"/old")


@pytest.mark.parametrize(
    ("flags", "added"),
    [
        (
            "-DTORCH_EXTENSION_NAME=k -I/home/research/include",
            " -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_120,code=sm_120"
            " -gencode=arch=compute_120,code=compute_120",
        ),
        ("-DTORCH_EXTENSION_NAME=k -I/home/research/include -gencode=arch=compute_75,code=sm_75", ""),
        ("-I/home/research/include", ""),
        ("--list-gpu-arch", ""),
    ],
)
def test_nvcc_gets_the_architectures_that_torch_leaves_out(tmp_path, renderer, flags, added):
    write(tmp_path, {"bin/nvcc": '#!/bin/sh\necho "$@"', "wrapper": renderer.prefix_file("nvcc", prefix=tmp_path)})
    (tmp_path / "bin/nvcc").chmod(0o755)
    variables = os.environ | {"TORCH_CUDA_ARCH_LIST": "8.0;12.0+PTX"}
    assert (
        subprocess.check_output(["sh", tmp_path / "wrapper", *flags.split()], env=variables, text=True)
        == f"{flags}{added}\n"
    )


def test_system_packages_get_conda_forges_names(renderer):
    asked = ["libgl1-mesa-glx", "libeigen3-dev=3.4", "libglew2.2", "g++-9", "python3-dev", "sh", "no-such-program"]
    found = CondaPackages.read(renderer).standing_in_for(asked)
    assert found == {
        "libgl1-mesa-glx": "libgl",
        "libeigen3-dev": "eigen <4",
        "libglew2.2": "glew",
        "no-such-program": "no-such-program",
    }


@pytest.mark.parametrize(
    ("address", "pinned"),
    [
        (
            "git+https://me:secret@example.org/a/b.git@main#subdirectory=c",
            "git+https://example.org/a/b.git@abc#subdirectory=c",
        ),
        ("git+ssh://git@example.org/a/b", "git+ssh://git@example.org/a/b@abc"),
        ("https://me:secret@example.org/b.whl", "https://example.org/b.whl"),
    ],
)
def test_an_address_in_the_recipe_has_its_commit_and_no_password(address, pinned):
    assert at_commit(address, "abc") == pinned
