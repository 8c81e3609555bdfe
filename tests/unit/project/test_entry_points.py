"""What a project's users run, and which outside names that code uses."""

import pytest

from matrixbuild.project.code.uses import Code
from matrixbuild.project.read import read_project
from support.projects import readme, write

SCRIPT = "import argparse\n"


@pytest.fixture
def read(tmp_path):
    return lambda files, **more: read_project(write(tmp_path / "repo", files), **more)


def starts(project):
    return [each.start + (" (optional)" if each.is_optional else "") for each in project.entry_points]


@pytest.mark.parametrize(
    ("command", "start"),
    [
        ("python train.py --data DIR", "python train.py"),
        ("CUDA_VISIBLE_DEVICES=0,1 python3 -u train.py", "python train.py"),
        ("torchrun --nproc_per_node=8 train.py", "python train.py"),
        ("python -m torch.distributed.launch --nproc_per_node=8 --use_env train.py", "python train.py"),
        ("accelerate launch tools/score.py", "python tools/score.py"),
        ("cd tools && python score.py", "cd tools && python score.py"),
        ("python score.py", "cd tools && python score.py"),
        ("python -m tools.score", "python -m tools.score"),
        ("bash scripts/go.sh", "python train.py"),
        ("./tools/go.sh config.py 8", "python tools/score.py"),
        ("CUDA_VISIBLE_DEVICES={GPU ID} python train.py", "python train.py"),
    ],
)
def test_the_readmes_commands(read, command, start):
    files = {"train.py": SCRIPT, "tools/score.py": SCRIPT, "unnamed.py": SCRIPT, "scripts/go.sh": "python train.py\n"}
    files["tools/go.sh"] = 'python -m torch.distributed.launch $(dirname "$0")/score.py $1\n'
    assert starts(read(files | {"README.md": readme(command, heading="Usage")})) == [start]


def test_without_commands_the_scripts_at_the_top_and_the_package_stand_in(read):
    files = {"main.py": SCRIPT, "model.py": "x = 1", "paper/__init__.py": "", "setup.py": "setup(name='paper')"}
    assert starts(read(files)) == ["python main.py", "python -c 'import paper'"]


def test_console_scripts(read):
    pyproject = "[project]\nname = 'paper'\n[project.scripts]\nspeak = 'paper.cli:main'\n"
    (entry,) = read({"pyproject.toml": pyproject, "paper/__init__.py": "", "paper/cli.py": ""}).entry_points
    assert (entry.path, entry.start, entry.file, entry.line) == ("paper/cli.py", "speak", "pyproject.toml", 4)


def test_plan_shows_them_and_entry_overrules_them(cli, tmp_path):
    write(tmp_path / "repo", {"README.md": readme("python a.py --fast"), "a.py": "", "b.py": ""})
    plan = ["plan", "--project", "repo", "--gpu", "H100", "--json"]
    (entry,) = cli(*plan).json["project"]["entry_points"]
    assert [entry[key] for key in ("path", "command", "file", "line")] == ["a.py", "python a.py --fast", "README.md", 3]
    assert [each["path"] for each in cli(*plan, "--entry", "b.py").json["project"]["entry_points"]] == ["b.py"]
    refused = cli(*plan, "--entry", "../c.py")
    assert refused.code == 2 and "names no script" in refused.err


def test_only_known_imports_are_installed_and_prose_gives_no_package(read):
    files = {"README.md": "## Requirements\n- Linux\n- A good GPU\n" + readme("python a.py", heading="Usage")}
    project = read(files | {"a.py": "import cv2, transformers, never_heard_of_it, own", "own.py": "import yaml"})
    assert {each.name for each in project.packages} == {"opencv-python", "transformers", "pyyaml"}


def test_extras_are_installed_on_request(read):
    pyproject = "[project]\nname = 'paper'\n[project.optional-dependencies]\ndemo = ['gradio']\n"
    files = {"pyproject.toml": pyproject, "paper/__init__.py": ""}
    assert "gradio" not in {each.name for each in read(files).packages}
    assert "gradio" in {each.name for each in read(files, extras=["demo"]).packages}


def uses(code, helper=""):
    found = Code({"a.py": code.encode(), "helper.py": helper.encode()}).reach("a.py", ".").uses
    return {each.name: each.need for each in found}


def test_names_and_keywords_inside_functions_are_found_through_the_projects_own_imports():
    helper = "from torchvision import utils as u\ndef save(x): u.save_image(x, range=1)\ndef idle(): u.gone()"
    assert uses("import helper\nhelper.save(1)", helper) == {
        "torchvision.utils": "always",
        "torchvision.utils.save_image(_,range=)": "later",
    }


@pytest.mark.parametrize(
    "code",
    [
        "try:\n    import apex\nexcept ImportError:\n    pass",
        "if TYPE_CHECKING:\n    import apex",
        "if platform.system() == 'Windows':\n    import apex",
        "def f(apex): return apex.gone()",
    ],
)
def test_what_never_has_to_exist(code):
    assert uses(code) == {}


def test_an_import_under_an_option_is_needed_only_in_some_cases():
    assert uses("def main(args):\n    if args.log:\n        import wandb") == {"wandb": "maybe"}
    assert uses("if args.engine:\n    import helper", "import tensorrt") == {"tensorrt": "maybe"}


def test_a_lazy_import_is_optional_only_if_nothing_but_a_branch_leads_to_it():
    helper = "def board():\n    import tensorflow as tf\n    tf.gone()\ndef load():\n    import lmdb"
    found = uses("import helper\nhelper.load()\nif args.log:\n    helper.board()", helper)
    assert found == {"tensorflow": "optional", "tensorflow.gone()": "optional", "lmdb": "later"}


def test_names_that_appear_only_at_run_time_or_are_asked_for_first_are_not_looked_up():
    code = "import torch\ntorch.ops.mine.kernel(1)\nif hasattr(torch, 'hpu') and torch.hpu.is_available(): torch.hpux"
    assert uses(code).keys() == {"torch", "torch.hpux"}


def test_a_script_that_the_readme_runs_in_an_environment_of_its_own_is_optional(read):
    page = readme("conda create -n paper", "pip install tqdm")
    page += readme("conda create -n other", "pip install tensorflow", "python convert.py", heading="Converting data")
    page += readme("python train.py", heading="Training")
    project = read({"README.md": page, "convert.py": SCRIPT, "train.py": SCRIPT})
    assert starts(project) == ["python train.py", "python convert.py (optional)"]


def test_names_in_a_kernel_that_its_package_compiles_are_not_looked_up():
    code = b"import warp as wp, math\n@wp.kernel(x=1)\ndef k(): return wp.tid(), math.gone\ndef f(): wp.launch(k)"
    names = {each.name for each in Code({"a.py": code}).reach("a.py", ".").uses}
    assert {"warp.launch(_)", "math.gone"} <= names and not any("tid" in each for each in names)
