"""CUDA code that something other than setuptools builds."""

import pytest
import yaml

from matrixbuild.app.scope import Scope, find_workspace, plan_named_project
from matrixbuild.app.session import open_sources
from matrixbuild.project.plan import with_extensions_from_git
from matrixbuild.project.read import read_project
from matrixbuild.run.options import RunOptions
from support import git_servers
from support.projects import readme, write

SETUP = "setup(name='op', ext_modules=[CUDAExtension('op', ['blur.cu'])])"
CMAKE = "project(blur CUDA)\nadd_library(blur blur.cu)"


def read(folder, files):
    return read_project(write(folder, files))


def not_built(project):
    return [each.message for each in project.findings if each.cause == "extension-not-built"]


@pytest.mark.parametrize("table", ["project", "tool.poetry"])
def test_an_extension_has_the_projects_name_and_no_other_tables(tmp_path, table):
    text = f'[[tool.uv.index]]\nname = "wheels"\n[{table}]\n  name = "blur"\n'
    text += '[build-system]\nrequires = ["scikit-build-core"]'
    assert [each.name for each in read(tmp_path, {"pyproject.toml": text, "blur.cu": ""}).extensions] == ["blur"]


@pytest.mark.parametrize(
    ("name", "text", "system"),
    [
        ("CMakeLists.txt", CMAKE, "CMake"),
        ("meson.build", "project('blur', 'cuda')", "Meson"),
        ("Makefile", "blur.so:\n\tnvcc -shared blur.cu", "make"),
    ],
)
def test_cuda_code_with_no_python_package_is_a_finding(tmp_path, name, text, system):
    project = read(tmp_path, {f"ops/{name}": text, f"ops/src/{name}": text, "ops/src/blur.cu": ""})
    [message] = not_built(project)
    assert message.startswith(f"ops/{name} is a {system} project")


def test_a_setup_at_the_top_does_not_hide_a_cmake_project(tmp_path):
    project = read(tmp_path, {"setup.py": SETUP, "blur.cu": "", "ops/CMakeLists.txt": CMAKE, "ops/blur.cu": ""})
    assert len(not_built(project)) == 1


def test_cmake_beside_a_setup_or_in_a_vendored_library_is_no_finding(tmp_path):
    files = {"op/setup.py": SETUP}
    for folder in ("op", "third_party/blur"):
        files |= {f"{folder}/CMakeLists.txt": CMAKE, f"{folder}/blur.cu": ""}
    assert not_built(read(tmp_path, files)) == []


def planned(cli, folder, files, *flags):
    """The matrix that `init` writes for these files."""
    write(folder / "repo", files)
    result = cli("init", "--project", "repo", *(flags or ("--gpu", "RTX 5090")))
    assert result.code == 0, result.err
    assert cli("plan").code == 0
    return yaml.load((folder / "matrix.yaml").read_text(), yaml.BaseLoader)


@pytest.mark.parametrize(
    "command",
    [
        "cd ops && cmake -B build -DFAST=ON -DCMAKE_CUDA_ARCHITECTURES=70 && cmake --build build",
        "cd ops; mkdir build; cd build; cmake .. -D FAST=ON -DTorch_DIR=/home/me/torch; make",
        "cmake -S ops -B out -DFAST=ON",
    ],
)
def test_a_module_that_the_readme_builds_with_cmake(cli, tmp_path, command):
    files = {"README.md": readme(command), "ops/CMakeLists.txt": "pybind11_add_module(blur blur.cu)", "ops/blur.cu": ""}
    entry = planned(cli, tmp_path, files)["extensions"]["blur"]
    assert (entry["subdirectory"], entry["arguments"]) == ("ops", ["-DFAST=ON"])


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        ("WITH_OPS=1 MAX_JOBS=32 TORCH_CUDA_ARCH_LIST=7.0 pip install -e .", {"environment": {"WITH_OPS": "1"}}),
        ("export WITH_OPS=1 CUDA_HOME=/x HF_TOKEN=abc; other=2; pip install .", {"environment": {"WITH_OPS": "1"}}),
        ("python setup.py install --user --cuda_ext --blas_dir=/x", {"arguments": ["--cuda_ext"]}),
        ('pip install --global-option="--cuda_ext" .', {"arguments": ["--cuda_ext"]}),
        ('pip install --config-settings "--build-option=--cuda_ext" ./', {"arguments": ["--cuda_ext"]}),
        ("pip install -Ccmake.define.BACKEND=cuda .", {"config_settings": ["cmake.define.BACKEND=cuda"]}),
    ],
)
def test_the_instructions_switches_reach_the_build(cli, tmp_path, command, keys):
    entry = planned(cli, tmp_path, {"README.md": readme(command), "setup.py": SETUP, "blur.cu": ""})["extensions"]["op"]
    assert {key: entry[key] for key in ("environment", "arguments", "config_settings") if key in entry} == keys


@pytest.mark.parametrize(
    "script",
    [
        'if [ "$PLATFORM" = hip ]; then pip install wrong; elif [ "$PLATFORM" = cuda ]; then pip install right; '
        "else pip install other; fi",
        "if ! command -v nvidia-smi; then\npip install wrong\nelse\npip install right\nfi",
        'case "$(uname -s)" in\nDarwin*) pip install wrong;;\nLinux*) pip install right;;\n*) pip install x;;\nesac',
        'if [ "$USE_ROCM" = 0 ]; then pip install right; else pip install wrong; fi',
        'if [ -n "$FULL" ] && [ "$OS" = Windows_NT ]; then pip install wrong; else pip install right; fi',
        'if [ "$CUDA_VERSION" = 11.8 ]; then true; else pip install right; fi',
    ],
)
def test_a_script_is_followed_for_linux_and_nvidia(tmp_path, script):
    project = read(tmp_path, {"README.md": readme("bash setup.sh"), "setup.sh": script})
    assert [each.name for each in project.packages] == ["right"]


@pytest.mark.parametrize(
    ("cuda", "wheels"), [("11.8", ["spconv-cu118", "cupy-cuda11x"]), ("12.8", ["spconv-cu126", "cupy-cuda12x"])]
)
def test_a_wheels_suffix_follows_cuda_and_xformers_follows_torch(cli, tmp_path, cuda, wheels):
    files = {
        "requirements.txt": "spconv-cu113\nspconv-cu116\ncupy-cuda102\nxformers==0.0.16",
        "a.py": "import xformers",
    }
    matrix = planned(cli, tmp_path, files, "--cuda", cuda)
    assert (matrix["wanted"], matrix["extensions"]) == (["xformers", *wheels], {})


def test_a_submodule_is_repaired_though_its_parent_ignores_it(cli, tmp_path):
    files = {".gitignore": "submodules/\n", ".gitmodules": '[submodule "a"]\n\tpath = submodules/knn\n'}
    write(tmp_path, files | {f"submodules/{name}/k.cu": "void f() { AT_CHECK(true); }\n" for name in ("knn", "junk")})
    repairs = cli("repair", ".", "--torch", "2.8.0", "--cuda", "12.8", "--json").json["repairs"]
    assert [each["file"] for each in repairs] == ["submodules/knn/k.cu"]


BY_CUDA = 'case "$CUDA_VERSION" in\n11.8|11) pip install old;;\n12.1*) pip install middle;;\n*) exit 1;;\nesac'


@pytest.mark.parametrize(
    ("script", "cuda", "wanted"),
    [
        (BY_CUDA, "11.8", ["old"]),
        (BY_CUDA, "12.1", ["middle"]),
        (BY_CUDA, "12.8", ["middle"]),
        (BY_CUDA.replace("exit 1", "pip install new"), "12.8", ["new"]),
        ('if [ "$CUDA_VER" = cu118 ]; then pip install old; else pip install new; fi', "11.8", ["old"]),
        ("if [[ ${CUDA_MAJOR} -ge 12 ]]; then pip install new; else pip install old; fi", "12.8", ["new"]),
        ('if [ "$PYTORCH_VERSION" == "1.7.1" ]; then pip install old; fi; pip install all', "12.8", ["all"]),
    ],
)
def test_a_script_is_followed_for_the_chosen_versions(cli, tmp_path, script, cuda, wanted):
    files = {"README.md": readme("bash setup.sh"), "setup.sh": script}
    assert planned(cli, tmp_path, files, "--cuda", cuda)["wanted"] == wanted


@pytest.mark.parametrize(("cuda", "torch"), [("11.8", "2.4.0"), ("12.8", "2.8.0")])
def test_a_script_that_only_sets_torchs_version_declares_it(cli, tmp_path, cuda, torch):
    script = 'case "$CUDA_VERSION" in\n11.8) TORCH_VERSION="==2.4.0";;\n12.8) TORCH_VERSION=2.8.0;;\nesac\n'
    files = {"README.md": readme("bash setup.sh"), "setup.sh": script + "export TORCH_VERSION=${TORCH_VERSION:-}"}
    assert str(planned(cli, tmp_path, files, "--cuda", cuda)["combinations"][0]["torch"]).startswith(torch)


def test_plan_says_when_no_wheel_has_code_for_the_card(cli, tmp_path):
    write(tmp_path / "repo", {"requirements.txt": "spconv-cu113"})
    said = {gpu: cli("plan", "--project", "repo", "--gpu", gpu) for gpu in ("RTX 5090", "H100")}
    assert ["No wheel of spconv" in each.out + each.err for each in said.values()] == [True, False]


def test_a_known_package_may_come_as_a_binary_and_an_unknown_one_may_not(cli, tmp_path):
    files = {"requirements.txt": "torch-scatter\ntorchsort", "a.py": "import torch_scatter, torchsort"}
    extensions = planned(cli, tmp_path, files)["extensions"]
    assert {name: each.get("binary") for name, each in extensions.items()} == {
        "torch-scatter": "true",
        "torchsort": None,
    }


def test_a_requirements_file_in_another_repository_is_no_package(tmp_path):
    commands = ["git clone https://example.org/a/lib.git", "cd lib", "pip install -r tools/needs.txt", "pip install ."]
    project = read(tmp_path, {"README.md": "# Paper\n" + readme("pip install tqdm", *commands)})
    assert [each.name for each in project.packages] == ["tqdm", "lib"]


def test_load_is_found_behind_a_wrapper_that_hands_on_its_keywords(tmp_path):
    wrapper = "from torch.utils import cpp_extension\ndef load(fast=True, **more):\n    cpp_extension.load(**more)"
    user = "import jit\ndef make():\n    return jit.load(name='blur', sources=['blur.cu'])"
    (extension,) = read(tmp_path, {"jit.py": wrapper, "ops.py": user, "blur.cu": ""}).extensions
    assert [(each.name, each.file, each.function) for each in extension.calls] == [("blur", "ops.py", "make")]


def test_a_git_requirement_that_compiles_cuda_becomes_an_extension(tmp_path):
    for name, files in {"blur": {"setup.py": SETUP, "blur.cu": ""}, "plain": {"setup.py": "setup()"}}.items():
        git_servers.commit(tmp_path / "served" / name, files)
    with git_servers.http(tmp_path / "served") as server:
        address = f"git+http://{server.host}"
        write(tmp_path / "repo", {"requirements.txt": f"{address}/blur\n{address}/plain"})
        scope = Scope(project=str(tmp_path / "repo"))
        with open_sources(RunOptions(cache=tmp_path / "cache")) as sources:
            plan = with_extensions_from_git(plan_named_project(find_workspace(scope), scope), sources)
    assert ([each.name for each in plan.inferred.extensions], [each.name for each in plan.project.packages]) == (
        ["blur"],
        ["plain"],
    )


def test_condas_yaml_is_the_c_library_and_its_version_is_not_pyyamls(tmp_path):
    project = read(tmp_path, {"environment.yml": "dependencies: [yaml=0.2.5]", "train.py": "import yaml"})
    assert [each.requirement for each in project.packages] == ["pyyaml"]


def test_cd_to_a_variable_leaves_another_repository(tmp_path):
    commands = ["pip install tqdm", "export TOP=$PWD"]
    for name in ("first", "second"):
        commands += ["cd $TOP", f"git clone https://example.org/a/{name}.git", f"cd {name}", "python setup.py install"]
    project = read(tmp_path, {"README.md": readme(*commands)})
    assert [(each.name, each.subdirectory) for each in project.packages[1:]] == [("first", None), ("second", None)]


def test_a_repository_with_another_name_than_its_package_is_installed_once(tmp_path):
    address = "git+https://example.org/a/cocoapi.git#subdirectory=PythonAPI"
    project = read(tmp_path, {"requirements.txt": address, "train.py": "import pycocotools"})
    assert [each.requirement for each in project.packages] == [f"pycocotools @ {address}"]
