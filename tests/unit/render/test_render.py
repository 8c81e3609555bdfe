import json
import re

import pytest

from matrixbuild.engine.leftovers import OWN_STEP
from matrixbuild.report.results import results_page
from matrixbuild.util.files import SHIPPED
from matrixbuild.workspace.folder import Workspace
from matrixbuild.workspace.locks import asked_of, lock_path, read_lock

ENTRY = "python: 3.10, gcc: 11, cuda: 11.8, torch: 2.5.1"


def rendered(cli, tmp_path, entry=ENTRY):
    (tmp_path / "matrix.yaml").write_text(f"combinations: [{{{entry}}}]")
    return (tmp_path / cli("render", "--json").json["dockerfiles"][0]).read_text()


def test_the_committed_files_are_current(cli, tmp_path):
    """If not: scripts/run render, and scripts/run schema >docs/matrix.schema.json"""
    cli("render", "--out", "out")
    workspace = Workspace.find(SHIPPED / "matrix.yaml")
    for folder in (tmp_path / "out").iterdir():
        committed = workspace.images / folder.name
        for name in ("Dockerfile", "Dockerfile.portable"):
            assert (committed / name).read_text() == (folder / name).read_text()
    assert (workspace.images / "README.md").read_text() == results_page(workspace, workspace.matrix)
    assert json.loads((SHIPPED / "docs/matrix.schema.json").read_text()) == cli("schema").json


def test_a_rendered_folder_holds_every_file_that_its_dockerfiles_mount(cli, tmp_path):
    rendered(cli, tmp_path, ENTRY + ", pip: [scipy], wanted: [tqdm]")
    for dockerfile in tmp_path.glob("images/*/Dockerfile*"):
        mounted = re.findall(r"--mount=source=([^,]+),", dockerfile.read_text())
        assert mounted and all((dockerfile.parent / name).exists() for name in mounted)


def test_clean_recognises_every_step_of_a_dockerfile(cli, tmp_path):
    """One that it does not recognise stays in the engine's cache, with every layer under it."""
    rendered(cli, tmp_path, ENTRY + ", apt: [htop], pip: [scipy], wanted: [tqdm], wanted_apt: [ffmpeg]")
    paths = [*tmp_path.glob("images/*/Dockerfile*"), *SHIPPED.glob("images/*/Dockerfile*")]
    text = "\n".join(path.read_text() for path in [*paths, SHIPPED / "templates/full.Dockerfile.j2"])
    steps = re.findall(r"^RUN (.*)", text.replace("\\\n", ""), re.MULTILINE)
    assert steps and [step for step in steps if not OWN_STEP.search(step)] == []


def test_each_recorded_combination_has_a_lock_that_builds_would_follow():
    workspace = Workspace.find(SHIPPED / "matrix.yaml")
    recorded = set(workspace.history.ids())
    assert recorded
    for combination in (each for each in workspace.matrix.combinations if each.id in recorded):
        path = lock_path(workspace.images, combination.id, "portable")
        assert read_lock(path).asked == asked_of(combination, None, workspace.facts)
        assert "://" not in path.read_text()


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (
            "python: 3.8, gcc: 7.5, cuda: 11.3, torch: 1.10.2",
            "torch cu113 torch==1.10.2+cu113 torchvision==0.11.3+cu113",
        ),
        ("python: 3.9, gcc: 9.4, cuda: 11.7, torch: 2.0.1", "pip torch==2.0.1 torchvision==0.15.2 'numpy<2'"),
        ("python: 3.9, gcc: 11, cuda: 12.1, torch: 2.1", "pip torch==2.1.2 torchvision==0.16.2"),
        ("python: 3.9, gcc: 9.4, cuda: 11.7, torch: 2.0.1", "gcc.sh apt 9 "),
        ("python: 3.9, gcc: 7.3, cuda: 11.1, torch: 1.10.1", "gcc.sh conda-forge 7.3 "),
        ("python: 3.12, gcc: 13, cuda: 13.0, torch: latest", '"torch${LATEST_TORCH:+==$LATEST_TORCH}" torchvision'),
        ("python: 3.12, gcc: 13, cuda: 12.8, torch: latest", "torch cu128"),
        (ENTRY.replace("11.8", "11.8.89"), "nvidia/cuda:11.8.0-"),
        (ENTRY + ", pip: [torchaudio]", "torch cu118 torch==2.5.1+cu118 torchvision==0.20.1+cu118 torchaudio"),
        (ENTRY + ", apt: [htop], pip: ['open3d>=0.17']", "install.sh apt htop"),
        (ENTRY + ", apt: [htop], pip: ['open3d>=0.17']", " 'open3d>=0.17' "),
    ],
)
def test_each_part_comes_from_the_right_place(cli, tmp_path, entry, expected):
    assert expected in " ".join(rendered(cli, tmp_path, entry).replace("\\\n", "").split())


def test_another_gcc_changes_nothing_before_its_own_stage(cli, tmp_path):
    one, other = (rendered(cli, tmp_path, ENTRY.replace("gcc: 11", f"gcc: {gcc}")) for gcc in (10, 11))
    assert one[one.index("ARG") : one.index("AS gcc")] == other[other.index("ARG") : other.index("AS gcc")]


def test_a_readme_of_the_users_own_is_left_alone(cli, tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / "images/README.md").write_text("Figures for the paper.")
    assert "left alone" in cli("render").err
    assert (tmp_path / "images/README.md").read_text() == "Figures for the paper."


def test_a_template_beside_the_matrix_overrides_the_shipped_one(cli, tmp_path):
    (tmp_path / "templates/stages").mkdir(parents=True)
    template = tmp_path / "templates/stages/extras.j2"
    template.write_bytes("FROM gcc AS extras\r\nRUN echo {{ combination.python }}\r\n".encode("utf-8-sig"))
    assert "\nFROM gcc AS extras\nRUN echo 3.10\n" in rendered(cli, tmp_path)
    template.write_text("\n{% if %}")
    result = cli("render")
    assert result.code == 2 and "extras.j2:2: " in result.err


@pytest.mark.parametrize(("gcc", "linked"), [("9.4", False), ("12", False), ("13", True), ("14", True)])
def test_a_gcc_newer_than_the_bases_brings_its_own_runtime(cli, tmp_path, gcc, linked):
    cli("render", "--python", "3.12", "--gcc", gcc, "--cuda", "12.8", "--torch", "2.8.0")
    (dockerfile,) = tmp_path.glob("images/*/Dockerfile.portable")
    assert ("/opt/gcc/lib/libstdc++.so.6" in dockerfile.read_text()) == linked
