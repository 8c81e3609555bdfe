"""Advice from a parsed failure: what is known of its package, or else a guess by its class."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ..checks.known import cuda_name, cuda_packages, package_with_module
from ..matrix.python_packages import python_packages
from .failure import Failure
from .names import advice_for_name, distribution_of, missing_name

Versions = Mapping[str, str]
FOR_A_PROJECT = (
    "For a repository, `matrixbuild run --project .` chooses packages of its time and checks that it starts."
)


class Advice(NamedTuple):
    cause: str
    fix: str
    is_guess: bool = False


def known_advice(failure: Failure, versions: Versions) -> Advice | None:
    """It rests on facts about the very name or package, so it outranks a general rule."""
    name = missing_name(failure)
    if name and (fix := _wrong_copy(name, failure)):
        return Advice("wrong-copy", fix)
    if name and (fix := advice_for_name(name, failure, versions)):
        is_absent = failure.message.startswith("No module named") and "is only in" not in fix
        return Advice("module-missing" if is_absent and "." not in name else "name-missing", fix)
    if failure.tool == "conda" and re.search(r"(?m)^(?:- |.{0,9}─ )cudatoolkit ?=+1[23]", failure.text):
        fix = (
            "The conda package cudatoolkit ends at 11.8, and holds no compiler. Keep the "
            "project's own CUDA pin, and put "
        )
        return Advice(
            "unresolvable", fix + "an nvcc of that CUDA on PATH. From CUDA 12 on, the package is cuda-toolkit."
        )
    if re.search(r"\(from -r .*\n(?:.*\n){0,3}?.*Could not install packages.*No such file", failure.text):
        fix = "The requirements file names a path on the author's machine. Leave only the package's name on that line."
        return Advice("requirement-invalid", fix)
    if failure.tool in ("resolver", "conda") and (fix := _conflict(failure)):
        return Advice("unresolvable", fix)
    return None


def _wrong_copy(name: str, failure: Failure) -> str | None:
    top, text = name.partition(".")[0], failure.text
    if not failure.error_class.startswith(("ModuleNotFound", "Import", "Attribute")):
        return None
    if name == top and re.search(rf"(?i)Successfully installed .*\b{top.replace('_', '[-_]')}\b", text):
        return (
            f"pip installed {top}, but this Python does not find it. If that was with -e, "
            "its folder needs an __init__.py: "
            f"add one, or install it without -e. Otherwise pip belongs to another Python, so use `python -m pip`."
        )
    is_egg = re.search(rf"\.egg[/\\]{top}[/\\]", failure.place)
    if is_egg and failure.message.startswith("No module named") and name.count(".") > 1:
        return (
            f"Python imports {top} from an installed egg, which lacks {name}, since "
            "setup.py packs only folders that have an "
            f"__init__.py. Uninstall it, and install the checkout with `pip install --no-build-isolation -e .`."
        )
    own_file = re.search(rf"\(([^()]*[/\\]{top}\.py)\)", failure.message)
    if (
        own_file
        and "-packages" not in own_file[1]
        and "/lib/python" not in own_file[1]
        and top in python_packages().packages
    ):
        return f"{own_file[1]} hides the installed {top}. Rename that file."
    return None


def _conflict(failure: Failure) -> str | None:
    text = failure.text
    demands = re.findall(r"(?m)^(The user requested .{3,80}|\S+ \S+ depends on .{3,80})$", text)
    if len(demands) > 1:
        pinned = [each.split()[-1] for each in demands if each.startswith("The user")]
        which = f"the pin {pinned[0]}" if pinned else f"the pin of {demands[0].split()[0]}"
        return (
            f"These requirements conflict: {'; '.join(demands[:3])}. Drop or loosen {which}, "
            "or take a release that allows it."
        )
    wanted = re.search(r"No matching distribution found for ([\w.-]+)(\S*)", text)
    if not wanted or wanted[1].startswith("torch"):
        return None
    name, table = wanted[1].lower(), python_packages()
    if name.endswith((".txt", ".pip", ".in")):
        return f"{wanted[1]} is a file, so write `pip install -r {wanted[1]}`."
    if wanted[2] == "==0.0.0":
        return f"{wanted[1]}==0.0.0 is a leftover of `pip freeze` on the author's machine. Remove that line."
    real = table.by_mistaken_name.get(name) or distribution_of(wanted[1])
    if real in table.packages and real != name.replace("_", "-"):
        return f"On PyPI, {wanted[1]} is called {real}."
    if (known := cuda_name(name)) and not cuda_packages()[known].on_pypi:
        return (
            f"PyPI does not have this {known}. Build it from "
            f"{cuda_packages()[known].git or 'the source that the project names'}, with --no-build-isolation."
        )
    return None


def guess(failure: Failure, versions: Versions) -> Advice | None:
    """By the class of the failure. What the tool itself advises comes first."""
    cause, fix = _by_class(failure, versions)
    if failure.remedy:
        cause, fix = cause or "tool-advice", f'The message says: "{failure.remedy}" {fix}'.strip()
    return Advice(cause, fix, is_guess=True) if cause else None


def _by_class(failure: Failure, versions: Versions) -> tuple[str, str]:
    package, what = failure.being_built, failure.being_built or "the extension"
    if failure.tool == "cmake":
        return "cmake-failed", (
            "Upgrade CMake first (`pip install -U cmake`), since old ones lack options such "
            "as -B and know no new CUDA. Delete "
            "the build folder, fetch the submodules, and name the compiler with "
            "-DCMAKE_CUDA_COMPILER=/usr/local/cuda/bin/nvcc."
        )
    if failure.tool in ("compiler", "linker"):
        where = f" {failure.place} was probably written for another torch, CUDA or compiler." if failure.place else ""
        command = f"matrixbuild repair DIR --torch {versions.get('torch', 'X')} --cuda {versions.get('cuda', 'Y')}"
        return "compile-failed", (
            f"Build {what} with the versions that its README names, with an nvcc of "
            "torch's CUDA, from a clean build folder."
            f"{where} `{command}` prints the usual edits for newer ones."
        )
    if package:
        return "build-failed", _of_a_build(package, failure, versions)
    is_interface = re.search(
        r"cannot import name (?!.*circular)|module \S+ has no attribute|unexpected keyword|positional argument"
        r"|No module named .(?!__)\w+\.",
        failure.message,
    )
    packages = [distribution_of(each) for each in failure.callers if each]
    owner = (missing_name(failure) or "").partition(".")[0]
    if owner and (package_with_module(owner) or distribution_of(owner) in python_packages().packages):
        packages.append(distribution_of(owner))
    packages = list(dict.fromkeys(packages))
    if "registry" in failure.message:
        return "wrong-copy", (
            "The project's own classes were never registered, usually because an installed copy of its framework is "
            "imported in place of the checkout. Put the project's root first on PYTHONPATH, or "
            "install it with `pip install -e .`."
        )
    if not is_interface and not (failure.callers[-1:] and failure.package not in ("", "torch")):
        return "", ""
    if not packages:
        return "package-mismatch", (
            "The code was written for another release of the library that this line calls, most often torch. Install "
            f"the versions that the project names, or else those from the date of its last commit. {FOR_A_PROJECT}"
        )
    *users, owner = packages
    return "package-mismatch", (
        f"{users[-1] if users else 'The code'} was probably written for another release of "
        f"{owner}. Install the one that the "
        f"project names, or else one from the date of its last commit. If {(users or [owner])[-1]} is "
        f"itself old, upgrade it. {FOR_A_PROJECT}"
    )


def _of_a_build(package: str, failure: Failure, versions: Versions) -> str:
    if not (known := cuda_name(package)):
        return (
            f"pip found no wheel of {package} for this Python, and built it from source. Drop "
            "its pin and take a release that has "
            f"one (`pip install --only-binary {package} {package}`), or use the older Python that the project names."
        )
    torch = f"torch {versions['torch']}" if "torch" in versions else "this torch"
    fix = (
        f"{known} is being compiled, since no wheel of this release fits {torch}. Pin "
        "a release from that torch's time, "
    )
    fix += "which has one, or install torch and an nvcc of its CUDA first and build with --no-build-isolation."
    if cuda_packages()[known].known_releases:
        option = f" --torch {versions['torch']}" if "torch" in versions else ""
        fix += f" To see which release fits, run `matrixbuild solve --check {known}{option}`."
    return fix
