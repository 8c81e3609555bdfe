import importlib
import subprocess

import pytest

from matrixbuild.checks.model import RUNTIME
from support.projects import write


@pytest.fixture(autouse=True)
def runtime_scripts(monkeypatch):
    monkeypatch.syspath_prepend(RUNTIME)
    monkeypatch.setattr("sys.dont_write_bytecode", True)


@pytest.mark.parametrize("condition", ["#ifndef A", "#if !defined(A)", "#if !defined(A) && !defined(B)"])
def test_headers_inside_a_condition_that_an_ordinary_build_meets_are_followed(tmp_path, condition):
    headers = {
        "torch/extension.h": "#include <torch/used.h>\n#include <torch/unused.h>",
        "torch/used.h": "int used();",
        "torch/unused.h": "int unused();",
    }
    torch = write(tmp_path / "include", {name: f"{condition}\n{text}\n#endif\n" for name, text in headers.items()})
    write(tmp_path, {"a.cpp": "#include <torch/extension.h>\nint main() { return used(); }"})
    selection = importlib.import_module("light_headers").Selection(
        str(tmp_path / "a.cpp"), [str(torch)], str(torch), ""
    )
    umbrella = selection.files()["torch/extension.h"]
    assert "<torch/used.h>" in umbrella and "unused" not in umbrella


@pytest.mark.parametrize("folders", [["site/include"], ["env/include", "site/include"]])
def test_a_torch_that_only_links_to_its_headers_gets_light_ones(tmp_path, folders):
    api = "torch/csrc/api/include"
    headers = {
        "torch/extension.h": "#include <torch/all.h>",
        f"{api}/torch/all.h": "#include <torch/used.h>\n#include <torch/unused.h>",
        f"{api}/torch/used.h": "int used();",
        f"{api}/torch/unused.h": "int unused();",
        "ATen/ATen.h": "",
    }
    real, torch = write(tmp_path / "env/include", headers), tmp_path / "site/include"
    torch.mkdir(parents=True)
    for name in ("ATen", "torch"):
        (torch / name).symlink_to(real / name)
    write(tmp_path, {"a.cpp": "#include <torch/extension.h>\nint main() { return used(); }"})
    source = str(tmp_path / "a.cpp")
    flags = [f"-I{tmp_path / folder / inside}" for folder in folders for inside in (".", api)]

    light = importlib.import_module("light_compiler").light_folder(["gcc", *flags], source, tmp_path, str(torch))

    seen = subprocess.check_output(["gcc", "-x", "c", "-E", "-P", f"-I{light}", *flags, source], text=True)
    assert "int used();" in seen and "unused" not in seen
