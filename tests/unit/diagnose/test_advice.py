"""Failures for which no rule has a wording."""

import io

import pytest

from matrixbuild.compat.facts import load_facts
from matrixbuild.diagnose.diagnosis import diagnose
from matrixbuild.diagnose.verdict import judge

SITE = "/env/lib/python3.10/site-packages"


def raised(error, *files):
    frames = "".join(f'  File "{file}", line 7, in f\n' for file in ("/work/train.py", *files))
    return f"Traceback (most recent call last):\n{frames}{error}\n"


CASES = [
    (
        raised("ImportError: cannot import name 'cached_download' from 'huggingface_hub'", f"{SITE}/diffusers/a.py"),
        'pip install "huggingface-hub<0.26"`, or install a newer diffusers',
    ),
    (
        raised("AttributeError: module 'torch' has no attribute 'get_default_device'", f"{SITE}/transformers/a.py"),
        "only in torch>=2.3",
    ),
    (raised("AttributeError: module 'skimage.measure' has no attribute 'compare_psnr'"), "matrixbuild repair"),
    (raised("ModuleNotFoundError: No module named 'skimage'"), 'pip install "scikit-image"'),
    (raised("ModuleNotFoundError: No module named 'pytorch3d'"), "facebookresearch/pytorch3d"),
    (raised("ModuleNotFoundError: No module named 'lab.a.b'", f"{SITE}/lab-1-py3.10.egg/lab/a.py"), "installed egg"),
    ("Successfully installed my_op\n" + raised("ModuleNotFoundError: No module named 'my_op'"), "__init__.py"),
    ("PyTorch version: 2.0.1+cpu\n[pip3] torch==2.3.0\n", "torch 2.0.1+cpu and torch 2.3.0"),
    ("Solving environment: failed\nResolvePackageNotFound:\n  - cudatoolkit=12.1\n", "ends at 11.8"),
    ("ERROR: No matching distribution found for cv2\n", "called opencv-python"),
    ("ERROR: No matching distribution found for requirements.txt\n", "pip install -r requirements.txt"),
    ("The user requested a==1\nb 2 depends on a>=2\nERROR: ResolutionImpossible: for help\n", "the pin a==1"),
]
GUESSES = [
    ("CMake Error: something that is new\n", "cmake-failed", "Upgrade CMake"),
    ("ERROR: Failed building wheel for rare\n", "build-failed", "no wheel of rare"),
    (
        "Collecting fine\nCollecting rare\n  Preparing metadata (setup.py) ... error\nerror: something that is new\n",
        "build-failed",
        "no wheel of rare",
    ),
    ("torch.__version__ = 2.1.2\nERROR: Failed building wheel for flash-attn\n", "build-failed", "--torch 2.1.2`."),
    (
        raised("TypeError: f() got an unexpected keyword argument 'x'", f"{SITE}/rare/a.py"),
        "package-mismatch",
        "of rare",
    ),
    (
        raised("OSError: It is locked. Please delete the file lock first."),
        "tool-advice",
        '"Please delete the file lock',
    ),
]


def first(log):
    return diagnose(io.BytesIO(log.encode()), load_facts(), judge_reports=True).findings[0]


@pytest.mark.parametrize(("log", "fix"), CASES)
def test_what_is_known_of_a_name_or_a_package_gives_the_fix(log, fix):
    assert fix in first(log).fix and not first(log).is_guess


@pytest.mark.parametrize(("log", "cause", "fix"), GUESSES)
def test_any_other_failure_gets_a_guess_that_never_decides_a_record(log, cause, fix):
    found = first(log)
    assert (found.rule.cause, found.is_guess) == (cause, True) and fix in found.fix
    assert judge(log.splitlines(), 1, False, load_facts()).cause == "unknown"


def test_the_parsed_failure_is_shown(cli, tmp_path):
    (tmp_path / "log").write_text(raised("KeyError: 3", f"{SITE}/timm/a.py"))
    failure = {"tool": "python", "package": "timm", "place": f"{SITE}/timm/a.py:7", "error_class": "KeyError"}
    assert cli("diagnose", "log", "--json").json["failure"] == failure
    assert cli("diagnose", "log").out.startswith("No known cause, so this is a guess")
