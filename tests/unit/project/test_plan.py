"""From a project to its matrix: plan, init and solve, and the versions that are tried next."""

import shutil
import subprocess

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from matrixbuild.project.plan_yaml import comment, value
from matrixbuild.project.read import read_project
from matrixbuild.project.versions import Chooser
from matrixbuild.util.files import SHIPPED
from matrixbuild.workspace.folder import Workspace
from support.records import record
from support.small_extensions import setup_py, write

EXAMPLE = SHIPPED / "examples/project"


@pytest.fixture(autouse=True)
def no_local_gpu(monkeypatch):
    monkeypatch.setattr("matrixbuild.doctor.machine.local_gpus", lambda: ([], None))


def planned(result):
    (combination,) = result.json["combinations"]
    return combination["id"].rpartition("-x")[0]


def test_with_no_gpu_the_authors_versions_stand_and_a_new_gpu_moves_them(cli, tmp_path):
    declared = cli("plan", "--project", EXAMPLE, "--json")
    assert planned(declared).startswith("cuda11.0-torch1.7.1-py3.9") and declared.json["project"]["moved"] == []
    assert declared.json["checks"] == ["toolchain", "negate_plugin", "softclip", "start"]
    moved = cli("plan", "--project", EXAMPLE, "--gpu", "RTX 5090")
    assert "cuda12.8-torch2.7.1-py3.9" in moved.out and "environment.yml:4 says ==1.7.1; moved: " in moved.out
    assert list(tmp_path.iterdir()) == []


def test_options_overrule_the_project_and_never_move(cli):
    assert "-torch2.5.1-py3.11-" in planned(
        cli("plan", "--project", EXAMPLE, "--json", "--torch=2.5.1", "--python=3.11")
    )
    refused = cli("plan", "--project", EXAMPLE, "--torch", "1.7.1", "--gpu", "5090")
    assert refused.code == 1 and "No combination fits" in refused.err


def test_what_init_writes_plans_as_the_project_does_and_can_be_corrected(cli, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "my project")
    assert cli("init", "--project", "my project", "--gpu", "A100", "-f", "work/matrix.yaml").code == 0
    direct = cli("plan", "--project", "my project", "--gpu", "A100", "--json").json
    written = cli("plan", "-f", "work/matrix.yaml", "--json").json
    assert (written["combinations"], written["checks"]) == (direct["combinations"], direct["checks"])
    matrix = Workspace.find(tmp_path / "work/matrix.yaml").matrix
    assert matrix.combinations[0].wanted == ("tabulate==0.8.9",)
    assert [(each.repair, each.jit) for each in matrix.extensions] == [(True, ("ops/negate.py",)), (True, ())]


def test_a_matrix_takes_from_its_project_only_what_it_leaves_out(cli, tmp_path):
    own = "combinations: [{python: 3.10, gcc: 12, cuda: 12.4, torch: 2.5.1}]"
    (tmp_path / "matrix.yaml").write_text(f"project: {value(EXAMPLE)}\n{own}\nchecks: [softclip]\n")
    result = cli("plan", "--json")
    assert (planned(result), result.json["checks"]) == ("cuda12.4-torch2.5.1-py3.10-gcc12", ["softclip"])


def test_an_address_is_cloned_at_its_ref_and_solve_repeats_it(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    shutil.copytree(EXAMPLE, tmp_path / "origin")
    git = "git init -qb old && git add . && git -c user.name=x -c user.email=x@example.org commit -qm x"
    subprocess.run(git, shell=True, cwd=tmp_path / "origin", check=True)
    address = (tmp_path / "origin").as_uri()
    first = cli("solve", "--project", address, "--ref", "old", "--gpu", "4090", "--json").json["solutions"][0]
    assert f"--project {address} --ref old" in first["command"]
    assert cli("init", "--project", address).code == 0
    assert cli("plan", "--json").json["checks"] == ["toolchain", "negate_plugin", "softclip", "start"]


def test_packages_become_extensions_in_the_order_that_they_import_each_other(cli, tmp_path):
    files = {
        "requirements.txt": "torch==2.0.1\ntorch-sparse==0.6.17+pt20cu118\ntorch-scatter>=2.1\n",
        "train.py": "import torch_sparse, torch_scatter, ops",
        "setup.py": setup_py({"ops._core": "['core.cu']"}),
        "core.cu": "",
        "ops/__init__.py": "import torch_scatter",
    }
    write(tmp_path / "p", files)
    cli("init", "--project", "p")
    found = {each.name: (each.pypi, each.needs) for each in Workspace.find(tmp_path / "matrix.yaml").matrix.extensions}
    assert found == {
        "torch-scatter": ("torch-scatter>=2.1", ()),
        "torch-sparse": ("torch-sparse==0.6.17", ("torch-scatter",)),
        "ops": (None, ("torch-scatter",)),
    }


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("plan --project absent", "neither a folder nor an address"),
        ("plan --ref main", "--ref goes only with --project"),
        ("run --project . -f matrix.yaml", "cannot go with -f"),
        ("init --gpu 4090", "go with --project"),
    ],
)
def test_mistakes_are_named(cli, arguments, said):
    result = cli(*arguments.split())
    assert result.code == 2 and said in result.err


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1))
def test_a_projects_text_stays_text(text):
    assert yaml.load(f"key: {value([text])}  {comment(text)}\n", yaml.CBaseLoader) == {"key": [text]}


def test_what_is_tried_next_depends_on_the_cause():
    chooser = Chooser(read_project(EXAMPLE), Workspace.find(SHIPPED / "matrix.yaml").knowledge, {}, ["RTX 5090"])
    (first,) = tried = chooser.candidates(1)
    assert chooser.after(record("failed", "softclip", cause="test-failed"), tried) is None
    older = chooser.after(record("failed", "softclip", cause="gcc-too-new"), tried).combination
    assert int(older.gcc) < int(first.combination.gcc) and older.torch == first.combination.torch
    easier = chooser.after(record("error", "build", cause="network"), tried).solution.query
    assert (first.solution.query.torch_source, easier.torch_source, easier.torch) == ("pytorch", "pypi", "2.8.0")


def test_templates_in_a_projects_folder_run_no_code_on_the_host(cli, tmp_path):
    write(tmp_path, {"templates/Dockerfile.j2": "{{ cycler.__init__.__globals__.os.mkdir('ran') }}"})
    assert (cli("render").code, (tmp_path / "ran").exists()) == (2, False)
