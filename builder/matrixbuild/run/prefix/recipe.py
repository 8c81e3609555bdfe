"""Writes the files with which someone who has no matrixbuild can make a prefix again."""

from collections.abc import Mapping, Sequence
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ...checks.index import TORCH_INDEX
from ...compat.resolve import TorchBuild
from ...matrix.model import Combination
from ...render.context import CXX_RUNTIME
from ...util.files import digest, write_atomically
from ...util.git import without_login
from .folder import OWN, link_or_copy
from .layout import Layout

FOLDER = "recipe"
PATCH = "project.patch"
HOW = """\
# To make this environment again, run these in this folder:
#   conda env create --prefix DIR --file environment.yml
#   DIR/bin/python -m pip install --no-deps --requirement requirements.txt
#   cp own_libstdcxx.pth DIR/lib/{python}/site-packages
"""


def write_recipe(
    prefix: Layout,
    combination: Combination,
    torch: TorchBuild,
    packages: Mapping[str, Mapping[str, str]],
    wheels: Sequence[Path],
) -> None:
    """`packages` are those that were measured, by their kind."""
    folder = prefix.path / FOLDER
    (folder / "wheels").mkdir(parents=True)
    link_or_copy(prefix.site / CXX_RUNTIME, folder / CXX_RUNTIME)
    how = HOW.format(python=prefix.site.parent.name)
    for wheel in wheels:
        link_or_copy(wheel, folder / "wheels" / wheel.name)
    conda = "".join(f"  - {name}={pin}\n" for name, pin in packages["conda"].items())
    write_atomically(
        folder / "environment.yml", f"{how}channels:\n  - conda-forge\n  - nodefaults\ndependencies:\n{conda}"
    )

    pins = _pip_pins(prefix, combination, packages.get("git", {}))
    pins |= {canonicalize_name(wheel.name.partition("-")[0]): f"./wheels/{wheel.name}" for wheel in wheels}
    index = [f"--extra-index-url {TORCH_INDEX}/{torch.variant}"] if torch.source == "pytorch" else []
    write_atomically(
        folder / "requirements.txt", how + "".join(f"{line}\n" for line in (*index, *sorted(pins.values())))
    )


def _pip_pins(prefix: Layout, combination: Combination, commits: Mapping[str, str]) -> dict[str, str]:
    asked = map(Requirement, (*combination.pip, *combination.wanted))
    addresses = {str(canonicalize_name(each.name)): each.url for each in asked if each.url}
    pins = {}
    for package in distributions(path=[str(prefix.site)]):
        # conda's own are in environment.yml. Some of them name no installer.
        if (package.read_text("INSTALLER") or "").strip() == "uv":
            name = str(canonicalize_name(package.metadata["Name"]))
            address = addresses.get(name) if package.read_text("direct_url.json") else None
            pins[name] = (
                f"{name} @ {at_commit(address, commits.get(name))}" if address else f"{name}=={package.version}"
            )
    return pins


def at_commit(address: str, commit: str | None) -> str:
    """`git+https://host/repo.git@main#subdirectory=x` becomes `git+https://host/repo.git@COMMIT#subdirectory=x`."""
    if not address.startswith("git+"):
        return without_login(address)
    location, mark, fragment = without_login(address.removeprefix("git+")).partition("#")
    if commit:
        scheme, _, rest = location.partition("://")
        host, _, path = rest.partition("/")
        location = f"{scheme}://{host}/{path.partition('@')[0]}@{commit}"
    return f"git+{location}{mark}{fragment}"


def note_written_patch(prefix: Path, checkout: Path, patch: bytes) -> None:
    """Once the edits are in the checkout, no later run can work them out again."""
    if patch:
        with _written_patches(prefix, checkout).open("ab") as file:
            file.write(patch)


def write_patch(prefix: Path, checkout: Path, pending: Path | None) -> None:
    """All edits to the project: those that were made, and those that it still needs."""
    parts = [each.read_bytes() for each in (_written_patches(prefix, checkout), pending) if each and each.exists()]
    if parts:
        write_atomically(prefix / FOLDER / PATCH, b"".join(parts))


def _written_patches(prefix: Path, checkout: Path) -> Path:
    return prefix / OWN / f"{digest(str(checkout))[:12]}.patch"
