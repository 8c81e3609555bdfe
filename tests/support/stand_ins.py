"""Just enough of nvcc, a compiler and torch for a tiny environment to be measured. They compile nothing."""

TORCH = """\
from types import SimpleNamespace as Space
__version__ = "2.5.1+cu118"
version = Space(cuda="11.8")
_C = Space(_GLIBCXX_USE_CXX11_ABI=False, _cuda_getArchFlags=lambda: "sm_75")
"""
PROGRAMS = {"nvcc": "echo 'release 11.8, V11.8.89'", "c++": "echo 11.4.0"}


def write(programs, modules):
    for folder in (programs, modules):
        folder.mkdir(parents=True, exist_ok=True)
    for name, line in PROGRAMS.items():
        (programs / name).write_text(f"#!/bin/sh\n{line}\n")
        (programs / name).chmod(0o755)
    (modules / "torch.py").write_text(TORCH)
