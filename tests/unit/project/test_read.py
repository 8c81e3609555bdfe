"""Reading a project: one small project for each kind of trap."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from matrixbuild.project.read import read_project
from matrixbuild.project.specs import agree
from matrixbuild.project.tree import MAX_BYTES
from matrixbuild.util.errors import InputError
from support.projects import readme, write

LOAD = "from torch.utils.cpp_extension import load\n"
SUBMODULE = '[submodule "a"]\n\tpath = {0}\n\turl = https://example.org/lab/{1}.git\n'


@pytest.fixture
def read(tmp_path):
    return lambda files: read_project(write(tmp_path / "checkout", files))


def extension(folder, name):
    setup = f"""\
        from torch.utils.cpp_extension import CUDAExtension
        NAME = "{name}"
        setup(name=NAME, ext_modules=[CUDAExtension(f"{{NAME}}._C", ["k.cu"])])
    """
    return {f"{folder}/setup.py": setup, f"{folder}/k.cu": ""}


def chosen(project):
    return {each.name: each.spec for each in project.declared if each.chosen}


def found(project):
    return [(each.kind, each.path or each.requirement) for each in project.extensions]


def requirements(project):
    return [each.requirement for each in project.packages]


def said(project, cause):
    return " ".join(f"{each.message} {each.fix}" for each in project.findings if each.cause == cause)


VERSIONS = {
    "conda, under any name": (
        {"gpu.yaml": "dependencies:\n- python >= 3.8\n- pytorch::pytorch=1.13\n- pytorch-cuda=11.7\n- gxx=9.3"},
        {"python": ">=3.8", "torch": "==1.13.*", "cuda": "==11.7.*", "gcc": "==9.*"},
    ),
    "build string": (
        {"env.yml": "dependencies:\n- python=3.10.4=h1_0\n- pytorch=1.12.1=py3.10_cuda11.3_cudnn8_0\n- libgcc=7.2"},
        {"python": "==3.10.*", "torch": "==1.12.1", "cuda": "==11.3.*"},
    ),
    "conda list": (
        {"requirements.txt": "python=3.7.9=h1_0\npytorch=1.7.1=0"},
        {"python": "==3.7.*", "torch": "==1.7.1"},
    ),
    "runtime wheel": (
        {"requirements.txt": "torch", "frozen.txt": "nvidia-cuda-runtime-cu12==12.4.127\ntorch==2.5.1"},
        {"torch": "==2.5.1", "cuda": "==12.4.*"},
    ),
    "index line": (
        {"requirements.txt": "-i https://download.pytorch.org/whl/cu118\ntorch==2.1.0 \\\n --hash=sha256:0"},
        {"torch": "==2.1.0", "cuda": "==11.8.*"},
    ),
    "other system": (
        {"requirements.txt": "torch==2.0.0; sys_platform=='darwin'\ntorch==2.1.0; sys_platform=='linux'"},
        {"torch": "==2.1.0"},
    ),
    "pyproject": (
        {"pyproject.toml": '[project]\nrequires-python = ">=3.9"\ndependencies = ["torch>=2.2"]'},
        {"python": ">=3.9", "torch": ">=2.2"},
    ),
    "poetry": (
        {"pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.9"\ntorch = {version = "~2.1"}'},
        {"python": ">=3.9,<4", "torch": ">=2.1,<2.2"},
    ),
    "setup.py": (
        {"setup.py": "NEEDS = ['torch>=1.8']\nsetup(python_requires='>=3.7', install_requires=NEEDS)"},
        {"python": ">=3.7", "torch": ">=1.8"},
    ),
    "setup.cfg": ({"setup.cfg": "[options]\ninstall_requires =\n  torch>=1.9"}, {"torch": ">=1.9"}),
    "Dockerfile": (
        {
            "docker/Dockerfile": "ARG V=11.3.1\nFROM nvidia/cuda:${V}-devel\nRUN apt install g++-9 && \\\n"
            " pip install torch==1.11.0"
        },
        {"torch": "==1.11.0", "cuda": "==11.3.*", "gcc": "==9.*"},
    ),
    "script": (
        {"install.sh": "V=1.12.0\npython3 -m pip install torch==$V+cu116"},
        {"torch": "==1.12.0", "cuda": "==11.6.*"},
    ),
    "prose": (
        {"README.md": "Tested with Ubuntu 18.04, Pytorch v1.4, TensorFlow v1.14, CUDA 10.1 and cuDNN v7.6."},
        {"torch": "==1.4.*", "cuda": "==10.1.*"},
    ),
    "ranges in prose": (
        {
            "README.md": "# Requirements\n- Python >= 3.7, \\<3.9\n- [PyTorch](http://a.b) 1.9+\n"
            "- **CUDA** 11.1 or later"
        },
        {"python": ">=3.7,<3.9", "torch": ">=1.9", "cuda": ">=11.1"},
    ),
    "talk is no claim": ({"README.md": "# Ideas\nTry PyTorch 2.0\n# Install\nIt does not work on CUDA 12.0."}, {}),
    "a pin inside a range": (
        {"requirements.txt": "torch>=1.7", "README.md": readme("pip install torch==1.5.0", "pip install torch==1.9.0")},
        {"torch": "==1.9.0"},
    ),
    "commented out": (
        {
            "README.md": "<!--\n" + readme("conda env create -f env.yml") + "-->",
            "env.yml": "dependencies: [pytorch=1.10, python=3.7]",
            "requirements.txt": "torch==2.4.0",
        },
        {"torch": "==2.4.0"},
    ),
    "only in a subfolder": ({"code/environment.yml": "dependencies: [pytorch=1.11]"}, {"torch": "==1.11.*"}),
    "vendored": ({"third_party/x/environment.yml": "dependencies: [pytorch=1.11]"}, {}),
    "another torch's torchvision": (
        {"requirements.txt": "torch==2.1.0", "Dockerfile": "RUN pip install torch==1.9.0 torchvision==0.10.0"},
        {"torch": "==2.1.0"},
    ),
}


@pytest.mark.parametrize("kind", VERSIONS)
def test_versions(read, kind):
    files, expected = VERSIONS[kind]
    assert chosen(read(files)) == expected


def test_the_json_has_places_and_what_was_overruled(read):
    project = read({"requirements.txt": "tqdm\ntorch==2.0.1+cu118", "old/env.yml": "dependencies:\n- pytorch=1.12"})
    assert project.as_json()["declared"][:2] == [
        {"name": "torch", "spec": "==2.0.1", "file": "requirements.txt", "line": 2, "chosen": True},
        {"name": "torch", "spec": "==1.12.*", "file": "old/env.yml", "line": 2, "chosen": False},
    ]
    assert project.chosen("torch").variant == "cu118"
    assert [each.file for each in project.overruled("torch")] == ["old/env.yml"]
    assert "old/env.yml:2" in said(project, "versions-disagree")
    assert project.as_json()["extensions"] == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them(read, encoding):
    files = {"requirements.txt": "Torch\u00a0== 2.1.0\nPillow\n", "env.yml": "dependencies:\n\t- python=3.9\n"}
    files |= extension("op", "op") | {"train.py": "import torch_scatter\n"}
    project = read({name: dedent(text).replace("\n", "\r\n").encode(encoding) for name, text in files.items()})
    assert chosen(project) == {"python": "==3.9.*", "torch": "==2.1.0"}
    assert requirements(project) == ["pillow"]
    assert found(project) == [("in-tree", "op"), ("package", "torch-scatter")]


def test_conda_names_become_pypi_and_apt_names(read):
    project = read({"env.yml": "dependencies: [pyg=2.2, ffmpeg, libpng, mkl, torchaudio=2.0, {pip: [sklearn]}]"})
    assert requirements(project) == ["torch-geometric==2.2.*", "scikit-learn"]
    assert [each.name for each in project.apt] == ["ffmpeg"]
    assert "libpng" in said(project, "package-left-out")


def test_a_dump_is_cut_to_what_is_imported(read):
    dump = "spyder==4.0\nPyYAML==5.3\nscipy @ file:///tmp/scipy_1/work\nnvidia-cublas-cu12==12.1\ntorch-sparse==0.6.9"
    project = read({"requirements.txt": dump, "a.py": "import os, yaml\nfrom scipy.io import loadmat"})
    assert requirements(project) == ["pyyaml==5.3", "scipy"]
    assert found(project) == [("package", "torch-sparse==0.6.9")]
    assert "scipy" in said(project, "version-lost")


def test_optional_and_later_steps_are_named_and_left_out(read):
    text = readme("pip install tqdm", "# optional", "pip install glfw", "", "sudo apt-get install -y libgl1")
    text += readme("pip install nerfstudio h5py", heading="Your own scenes")
    project = read({"README.md": text, "a.py": "import h5py"})
    assert requirements(project) == ["tqdm", "h5py"]
    assert [(each.name, each.line) for each in project.apt] == [("libgl1", 7)]
    assert "glfw" in said(project, "optional-package") and "nerfstudio" in said(project, "optional-package")


def test_packages_from_git_and_wheels(read):
    wheel = "https://example.org/mamba_ssm-2.0.0+cu118torch2.1-cp310-cp310-linux_x86_64.whl"
    commands = readme(
        "git clone https://example.org/lab/paper && cd paper",
        'pip install --global-option="--x" git+https://example.org/tiny-cuda-nn@v1.6#subdirectory=bindings/torch',
        f"pip install {wheel} mmcv==1.4.0 mmcv-full==1.4.0",
        "git clone git@example.org:lab/detectron2.git; cd detectron2; git checkout abc123; pip install -e .",
        "cd .. && pip install -e .",
    )
    project = read({"README.md": commands, "setup.py": "setup(name='paper')"})
    assert [each.requirement or each.kind for each in project.extensions] == [
        "python",
        "tinycudann @ git+https://example.org/tiny-cuda-nn@v1.6#subdirectory=bindings/torch",
        f"mamba-ssm @ {wheel}",
        "mmcv-full==1.4.0",
        "detectron2 @ git+https://example.org/lab/detectron2.git@abc123",
    ]
    assert project.packages == ()
    assert chosen(project) == {"torch": "==2.1.*", "cuda": "==11.8.*"}


def test_hidden_dependencies(read):
    project = read(
        {
            "requirements.txt": "tqdm",
            "train.py": '"""\nimport natten\n"""\n# import kaolin\nfrom flash_attn.flash_attention import A\n'
            "try:\n    import apex\nexcept ImportError:\n    pass",
            "attic/unused.py": "import torch_sparse",
            "third_party/x/__init__.py": "import xformers",
        }
    )
    assert found(project) == [("package", "flash-attn<2")]
    assert "train.py:5" in said(project, "undeclared-package")
    assert "apex" in said(project, "optional-package")


def test_imports_stand_in_when_no_file_lists_packages(read):
    assert requirements(read({"a.py": "import cv2\nimport tqdm\nimport mine"})) == ["opencv-python", "tqdm"]


def test_extensions_in_the_tree_and_their_decoys(read):
    project = read(
        {
            "README.md": readme("bash install.sh"),
            "install.sh": "HOME=`pwd`\ncd $HOME/ops/named\npython setup.py install --user",
            "setup.py": "from torch.utils.cpp_extension import CUDAExtension\nsetup(ext_modules=[])",
            "train.py": "from ops.imported import thing",
            **extension("ops/named", "first"),
            **extension("ops/imported", "second"),
            **extension("study/unused", "third"),
        }
    )
    assert found(project) == [("in-tree", "ops/named"), ("in-tree", "ops/imported")]
    assert (project.extensions[0].name, project.extensions[0].modules) == ("first", ("first._C",))
    assert "study/unused" in said(project, "extension-left-out")


def test_an_own_extension_is_not_also_a_package(read):
    project = read(
        {"README.md": readme("pip install -e causal_conv1d>=1.1"), **extension("causal-conv1d", "causal_conv1d")}
    )
    assert found(project) == [("in-tree", "causal-conv1d")]


def test_submodules(read):
    files = {
        ".gitmodules": SUBMODULE.format("sub/my-simple-knn", "knn")
        + SUBMODULE.format("viewer", "v").replace('"a"', '"b"'),
        "env.yml": "dependencies: [{pip: [sub/my-simple-knn]}]",
        "train.py": "import simple_knn",
    }
    empty = read(files)
    assert [(each.kind, each.is_empty, each.url) for each in empty.extensions] == [
        ("submodule", True, "https://example.org/lab/knn.git")
    ]
    assert "git submodule update --init --recursive" in said(empty, "empty-submodule")
    filled = read(files | extension("sub/my-simple-knn", "simple_knn"))
    assert [(each.kind, each.is_empty, each.name) for each in filled.extensions] == [("submodule", False, "simple_knn")]


@pytest.mark.parametrize(
    "sources",
    [
        "[os.path.join(os.path.dirname(os.path.abspath(__file__)), 'src', f) for f in ['k.cu']]",
        "['/'.join(os.path.abspath(__file__).split('/')[:-1] + ['src/k.cu'])]",
        "[str(Path(__file__).resolve().parent / 'src' / 'k.cu')]",
        "glob.glob(f'{HERE}/src/*.cu')",
        "['op/src/k.cu']",
    ],
)
def test_jit_at_import_wins_over_a_setup_that_nobody_runs(read, sources):
    code = f"{LOAD}HERE = os.path.dirname(__file__)\nk = load(name='k', sources={sources})"
    project = read({"op/backend.py": code, "op/src/k.cu": "", "a.py": "import op.backend", **extension("op", "op")})
    [jit] = project.extensions
    [call] = jit.calls
    assert (jit.kind, jit.path, jit.is_used) == ("jit", "op/backend.py", True)
    assert (call.name, call.sources, call.line, call.function) == ("k", ("op/src/k.cu",), 3, None)


def test_a_jit_wrapper_is_told_by_its_callers(read):
    wrapper = """\
        import torch.utils.cpp_extension
        def plugin(title, files, folder=None):
            torch.utils.cpp_extension.load(name=title, sources=copy(files))
    """
    caller = "from . import build\ndef _init():\n    build.plugin('blur', files=['blur.cu'])"
    [jit] = read({"ops/build.py": wrapper, "ops/blur.py": caller, "ops/blur.cu": ""}).extensions
    [call] = jit.calls
    assert (jit.path, call.file, call.name, call.sources) == ("ops/build.py", "ops/blur.py", "blur", ("ops/blur.cu",))
    assert (call.function, call.needs_arguments, call.wrapper) == ("_init", False, "plugin")


def test_a_wrappers_caller_that_needs_arguments_is_named_as_not_built(read):
    wrapper = f"{LOAD}def build(**given):\n    return load(**given)"
    caller = "import jit\ndef setup({}):\n    jit.build(name='{}', sources=['k.cu'])"
    files = {"jit.py": wrapper, "a.py": caller.format("", "plain"), "b.py": caller.format("config", "tuned")}
    message = said(read({**files, "k.cu": ""}), "extension-not-built")
    assert "tuned (b.py:3) is neither built nor tested" in message
    assert "plain" not in message


def test_only_torchs_load_counts(read):
    inline = "from torch.utils import cpp_extension as c\nclass M:\n  def f(self):\n    c.load_inline('x', '')"
    files = {"a.py": f"# {LOAD}# load('a', [])\ntorch.load('b')", "tests/b.py": f"{LOAD}load('b', [])", "c.py": inline}
    [jit] = read(files).extensions
    assert [(each.name, each.inline, each.function, each.needs_arguments) for each in jit.calls] == [
        ("x", True, "M.f", True)
    ]


def test_nothing_is_run_and_text_stays_text(read, tmp_path):
    mark = tmp_path / "ran"
    commands = readme(f"pip install 'a$(touch {mark})' 'git+https://h/`id`' tqdm", "apt install 'b;c' -o")
    project = read({"setup.py": f"open('{mark}', 'w')\nsetup()", "README.md": commands})
    assert not mark.exists()
    assert (requirements(project), project.apt) == (["tqdm"], ())
    assert "README.md:3" in said(project, "package-left-out")


def test_links_that_leave_are_not_followed(read, tmp_path):
    write(tmp_path, {"outside/pins.txt": "torch==1.9.0", **extension("outside", "x"), "checkout/pins": "tqdm"})
    for name, target in {
        "requirements.txt": "../outside/pins.txt",
        "op": "../outside",
        "reqs.txt": "pins",
        "loop": "loop",
    }.items():
        (tmp_path / "checkout" / name).symlink_to(target)
    os.mkfifo(tmp_path / "checkout/pipe.py")
    project = read({"README.md": readme("pip install -r ../outside/pins.txt ../outside")})
    assert (project.declared, project.extensions, requirements(project)) == ((), (), ["tqdm"])
    assert "requirements.txt" in said(project, "outside-link")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("README.md", "x" * (MAX_BYTES + 1), "oversized-file"),
        ("install.sh", "true\n" * 5001, "oversized-file"),
        ("env.yml", "dependencies: [a", "unreadable-file"),
        ("env.yml", "dependencies: " + "[" * 100_000, "unreadable-file"),
        ("pyproject.toml", "[project", "unreadable-file"),
        ("setup.py", "print 'old'", "unreadable-file"),
        ("setup.py", "x = " + "1+" * 100_000 + "1", "unreadable-file"),
        ("setup.cfg", "no section", "unreadable-file"),
        (".gitmodules", SUBMODULE.format("../up", "up"), "unreadable-file"),
        ("Dockerfile", b"\x00\x01", "unreadable-file"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_bad_file_is_named_and_the_rest_is_read(read, name, content, cause):
    project = read({name: content, "requirements.txt": "torch==2.1.0"})
    assert name in said(project, cause)
    assert chosen(project) == {"torch": "==2.1.0"}


def test_an_installed_folder_that_is_empty_is_named(read, tmp_path):
    (tmp_path / "checkout/ops/knn").mkdir(parents=True)
    assert "ops/knn" in said(read({"README.md": readme("pip install ./ops/knn")}), "folder-missing")


def test_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a folder"):
        read_project(tmp_path / "none")


COMMANDS = ["pip install", "conda install", "conda env create", "git clone", "cd", "apt install", "python setup.py"]
SIGNS = r"""-r -e -f -c . .. / == >= = ~= @ ' " \ $X && ( [ ] * ; , :: ! #egg= https://[ git+https://h/r"""
WORDS = [*COMMANDS, *SIGNS.split(), "torch", "cuda", "python", "1.9", "3.8.*", "+cu111", " ", "\n", "RUN ", "FROM "]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(WORDS), max_size=25), st.sampled_from(["", " "]))
def test_any_text_gives_valid_ranges_and_requirements(words, space):
    text = space.join(words)
    files = dict.fromkeys(["requirements.txt", "Dockerfile", "install.sh"], text)
    files |= {
        "README.md": readme(f"pip install {text}", f"conda install {text}") + text,
        "env.yml": f"dependencies:\n- {text}",
    }
    with TemporaryDirectory() as folder:
        project = read_project(write(Path(folder), files))
    assert all(SpecifierSet(each.spec) for each in project.declared)
    assert all(Requirement(each.requirement).name == each.name for each in project.packages)
    assert len(chosen(project)) == sum(each.chosen for each in project.declared)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("==1.9.*", ">1.9", True),
        ("<2", "<3", True),
        ("==1.0rc6", ">=0.9", True),
        (">=2", "<2", False),
        ("==1.10.2", "==1.1.*", False),
    ],
)
def test_agreement(first, second, expected):
    assert agree(first, second) == agree(second, first) == expected


def test_an_alternative_for_another_torch_adds_no_packages(read):
    files = {"requirements.txt": "torch==2.1.0\nnumpy", "Dockerfile": "RUN pip install torch==1.9.0 numpy==1.19.0"}
    assert requirements(read(files)) == ["numpy"]


def test_a_package_that_a_file_is_ready_to_do_without_is_not_added(read):
    code = "import yaml\ndef first():\n    try:\n        import scipy\n    except ImportError:\n        exit()\n"
    code += "def second():\n    from scipy import ndimage\nfirst(), second()"
    project = read({"README.md": readme("pip install tqdm", "python train.py"), "train.py": code})
    assert requirements(project) == ["tqdm", "pyyaml"]


def test_a_git_package_of_another_way_to_install_is_taken_only_if_an_entry_point_imports_it(read):
    from_git = "".join(f"RUN pip install git+https://example.org/lab/{name}.git\n" for name in ("Used", "Aside"))
    files = {"README.md": readme("pip install tqdm", "python train.py"), "Dockerfile": f"FROM ubuntu\n{from_git}"}
    project = read(files | {"train.py": "import Used", "models/other.py": "import Aside"})
    assert [each.name for each in project.packages] == ["tqdm", "used"]
