"""Makes the project's checkout work as an editable install would.

The project's own packages come from the checkout, so that edits count. What only their installed copies hold, such as
compiled modules and generated files, is lent from there. Any other module at the top of the checkout is found last.
"""

from __future__ import annotations

import os
import sys
from typing import Any

INSTALLED = os.path.dirname(__file__)
HOMES = os.path.join(INSTALLED, "matrixbuild_checkout.txt")  # Each line has a package, and its folder in the checkout.
FOLDER = os.path.join(INSTALLED, "matrixbuild_checkout.folder")  # Only a prefix has it.


def checkout_folder() -> str:
    if not os.path.exists(FOLDER):
        return "/workspace"
    with open(FOLDER, "rb") as file:
        return os.fsdecode(file.read())


WORKSPACE = os.environ.get("MATRIXBUILD_WORKSPACE") or checkout_folder()


def spec_in(folder: str, name: str) -> Any:
    from importlib.machinery import PathFinder

    spec = PathFinder.find_spec(name, [folder])
    return spec if spec and spec.origin not in (None, "namespace") else None


class Checkout:
    def __init__(self, homes: dict[str, str]) -> None:
        self.homes = homes

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        return spec_in(os.path.join(WORKSPACE, self.homes[name]), name) if name in self.homes else None


class LastResort:
    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        from importlib.machinery import PathFinder

        if "." in name:
            return spec_in(os.path.join(INSTALLED, *name.split(".")[:-1]), name)
        # Only for the project's own scripts, so that a folder of data never passes for a package that pip looks for.
        script = getattr(sys.modules.get("__main__"), "__file__", None) or "".join(getattr(sys, "argv", [])[:1])
        return PathFinder.find_spec(name, [WORKSPACE]) if os.path.abspath(script).startswith(f"{WORKSPACE}/") else None


if os.path.exists(HOMES):
    with open(HOMES) as listing:
        sys.meta_path.insert(0, Checkout(dict(line.rstrip("\n").split(" ", 1) for line in listing)))
sys.meta_path.append(LastResort())
