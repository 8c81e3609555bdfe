import importlib

import pytest

from matrixbuild.checks.model import RUNTIME
from support.projects import write


@pytest.mark.parametrize("condition", ["#ifndef A", "#if !defined(A)", "#if !defined(A) && !defined(B)"])
def test_headers_inside_a_condition_that_an_ordinary_build_meets_are_followed(tmp_path, monkeypatch, condition):
    monkeypatch.syspath_prepend(RUNTIME)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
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
