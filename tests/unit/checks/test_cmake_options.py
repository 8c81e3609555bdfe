import importlib

import pytest

from matrixbuild.checks.model import RUNTIME


@pytest.mark.parametrize(
    ("lists", "options"),
    [
        ('option(PAPER_WITH_CUDA "GPU kernels" OFF)\noption(USE_CUDA_GRAPHS "" OFF)', ["-DPAPER_WITH_CUDA=ON"]),
        (
            'set(TARGET_KIND "cpu" CACHE STRING "")\nset_property(CACHE TARGET_KIND PROPERTY STRINGS cpu CUDA)',
            ["-DTARGET_KIND=CUDA"],
        ),
        ('set(COMPUTE_CAPABILITIES "70;75" CACHE STRING "")', ["-DCOMPUTE_CAPABILITIES=86;120"]),
        ('# option(USE_CUDA "" OFF)\nset_property(CACHE MODE PROPERTY STRINGS fast small)', []),
    ],
)
def test_a_projects_own_cmake_options_are_set_for_cuda(tmp_path, monkeypatch, lists, options):
    monkeypatch.syspath_prepend(RUNTIME)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    cuda_options = importlib.import_module("cmake_wheel").cuda_options
    (tmp_path / "CMakeLists.txt").write_text(lists)
    assert cuda_options(tmp_path, ["8.6", "12.0+PTX"]) == options
    assert cuda_options(tmp_path, []) == []
