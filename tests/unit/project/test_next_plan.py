"""What the next attempt gives to extensions that come from git or PyPI."""

from zipfile import ZipFile

import pytest

from matrixbuild.app.scope import Scope, find_workspace, plan_named_project
from matrixbuild.project.next_plan import with_what_extensions_lack
from matrixbuild.records.artifacts import wheel_path
from matrixbuild.records.model import Wheel
from matrixbuild.records.status import Row
from support.projects import write
from support.records import record


@pytest.fixture
def plan(tmp_path):
    files = {"requirements.txt": "torch==2.5.1\ndiso\ntorchsort\nscipy==1.9.0", "a.py": "import diso, torchsort"}
    scope = Scope(project=str(write(tmp_path / "repo", files)))
    return plan_named_project(find_workspace(scope), scope)


def failed(check, message, **more):
    failure = record("failed", check, message=message, **more)
    return Row(failure.id, check, failure)


def planned(plan, key):
    return {each.name: getattr(each, key) for each in plan.inferred.extensions if getattr(each, key)}


@pytest.mark.parametrize(
    ("excerpt", "package"),
    [([], "maker"), (["ERROR: Could not find a version that satisfies the requirement maker>=2 (from "], "maker>=2")],
)
def test_a_build_gets_the_package_that_it_tried_to_download_once(plan, tmp_path, excerpt, package):
    message = "WARNING: Retrying (Retry(total=4)) after connection broken by 'NewConnectionError()': /simple/maker/"
    rows = [failed("diso", message, cause="build-downloads", excerpt=excerpt)]
    following = with_what_extensions_lack(plan, rows, tmp_path).plan
    assert planned(following, "pip") == {"diso": (package,)}
    assert with_what_extensions_lack(following, rows, tmp_path) is None


def test_an_extension_that_imports_another_needs_it_but_never_in_a_circle(plan, tmp_path):
    rows = [failed("diso", "No module named 'torchsort'"), failed("torchsort", "No module named 'diso.ops'")]
    following = with_what_extensions_lack(plan, rows, tmp_path).plan
    assert planned(following, "needs") == {"diso": ("torchsort",)}
    assert with_what_extensions_lack(following, rows, tmp_path) is None


def test_a_missing_module_brings_in_what_the_wheel_requires_and_the_projects_pins_win(plan, tmp_path):
    wheel = Wheel(name="diso-1-py3-none-any.whl", sha256="0" * 64)
    required = [
        "trimesh<4",
        "scipy>=1.10",
        "torchsort",
        "pybind11",
        "pytest; extra == 'test'",
        "pywin32; os_name == 'nt'",
    ]
    wheel_path(tmp_path, wheel).parent.mkdir(parents=True)
    with ZipFile(wheel_path(tmp_path, wheel), "w") as archive:
        archive.writestr("diso-1.dist-info/METADATA", "".join(f"Requires-Dist: {each}\n" for each in required))
    assert with_what_extensions_lack(plan, [failed("diso", "undefined symbol", wheel=wheel)], tmp_path) is None
    following = with_what_extensions_lack(plan, [failed("diso", "No module named 'trimesh'", wheel=wheel)], tmp_path)
    assert set(following.plan.inferred.combination.wanted) == {"scipy==1.9.0", "trimesh<4"}


@pytest.mark.parametrize(("library", "is_first_use"), [({}, True), ({"diso/_C.so": ""}, False)])
def test_a_wheel_of_cuda_source_compiles_on_first_use_but_a_cpu_build_stays_failed(
    plan, tmp_path, library, is_first_use
):
    wheel = Wheel(name="diso-1-py3-none-any.whl", sha256="0" * 64)
    wheel_path(tmp_path, wheel).parent.mkdir(parents=True)
    with ZipFile(wheel_path(tmp_path, wheel), "w") as archive:
        for name, text in ({"diso/k.cu": "", "diso/ops.py": "torch.utils.cpp_extension.load('k')"} | library).items():
            archive.writestr(name, text)
    following = with_what_extensions_lack(plan, [failed("diso", "", cause="cpu-only-build", wheel=wheel)], tmp_path)
    assert bool(following) == is_first_use
    if following:
        assert planned(following.plan, "cuda") == {"torchsort": True}
        assert "diso compiles its CUDA code on first use" in "".join(following.plan.lines())
