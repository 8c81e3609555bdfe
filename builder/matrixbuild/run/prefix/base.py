"""Fills the base of a prefix with what a combination's image would hold."""

import json
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from importlib.metadata import distributions
from pathlib import Path

import msgspec
import yaml
from msgspec import Struct
from packaging.utils import canonicalize_name

from ...checks.index import TORCH_INDEX
from ...compat.facts import Facts
from ...compat.resolve import TorchBuild, torch_build
from ...engine.task import Task
from ...matrix.model import Combination
from ...render.context import Renderer, torch_requirements
from ...util.files import write_atomically
from ...util.findings import Finding
from ...util.versions import below, series
from ...workspace.locks import Lock, constraints
from ..attempt import Attempt
from ..scheduler import Scheduler
from .installers import Installers
from .layout import Layout

# Not the newest that this machine runs, since a cluster's other nodes may be older.
SYSROOT, OLD_SYSROOT = "2.28", "2.17"


class CondaPackages(Struct, frozen=True):
    """templates/prefix/packages.yaml."""

    system: list[str]
    toolkit: list[str]
    extras: list[str]
    for_wanted_packages: list[str]
    needless: str
    debian: dict[str, list[str]]

    @classmethod
    def read(cls, renderer: Renderer) -> "CondaPackages":
        return msgspec.convert(yaml.safe_load(renderer.prefix_file("packages.yaml")), cls)

    def standing_in_for(self, debian: Sequence[str]) -> dict[str, str]:
        """Maps each Debian name to conda-forge's. A program that this machine has, such as git, is left out."""
        known = {pattern: spec for spec, patterns in self.debian.items() for pattern in patterns}
        names = (each.partition("=")[0].partition(":")[0] for each in debian)
        return {
            name: next((spec for pattern, spec in known.items() if fnmatchcase(name, pattern)), name)
            for name in names
            if not re.fullmatch(self.needless.replace(" ", ""), name) and not shutil.which(name, path="/usr/bin:/bin")
        }


def installed_packages(prefix: Layout) -> dict[str, str]:
    found = ((each.metadata["Name"], each.version) for each in distributions(path=[str(prefix.site)]))
    return {canonicalize_name(name): version for name, version in found if name}


@dataclass(frozen=True)
class BaseBuild:
    prefix: Layout
    combination: Combination
    system_packages: Sequence[str]  # By Debian's names, the checks' included.
    lock: Lock | None
    git_archives: Mapping[str, Path]
    refresh: bool
    facts: Facts
    renderer: Renderer
    installers: Installers
    scheduler: Scheduler
    attempt: Attempt

    @property
    def _torch(self) -> TorchBuild:
        return torch_build(self.combination, self.facts)

    def run(self) -> None:
        combination, known = self.combination, CondaPackages.read(self.renderer)
        with self.scheduler.work_folder() as work:
            self.renderer.image(combination, "portable").write(work)
            if self.lock:
                write_atomically(work / "lock.txt", constraints(self.lock.packages.get("pip", {})))
            self.attempt.detail("installing Python, GCC and CUDA")
            self._install_from_conda(known, self._conda_specs(known), known.extras, self.system_packages)
            self.attempt.detail("installing torch")
            self._install_torch(work)
            self.prefix.lay_out_toolkit(self.renderer)
            if combination.pip:
                self.attempt.detail("installing its packages")
                self._install_required(work)
            if combination.has_wanted_packages:
                self.attempt.detail("installing the wanted packages")
                self._install_wanted(known, work)
        self.prefix.pin_torch(installed_packages(self.prefix), self._torch.companions)

    def _conda_specs(self, known: CondaPackages) -> list[str]:
        combination, torch = self.combination, self._torch
        sysroot = OLD_SYSROOT if below(self.facts.prefix_glibc or SYSROOT, SYSROOT) else SYSROOT
        specs = [f"python={combination.python}", f"gcc={combination.gcc}", f"gxx={combination.gcc}"]
        specs += [
            f"sysroot_linux-64={sysroot}",
            f"cuda-version={series(combination.cuda)}",
            *known.system,
            *known.toolkit,
        ]
        specs += known.for_wanted_packages if combination.has_wanted_packages else []
        return specs + ([*torch_requirements(torch), *torch.companions] if torch.source == "conda-forge" else [])

    def _install_from_conda(
        self, known: CondaPackages, specs: Sequence[str], extras: Sequence[str], debian: Sequence[str]
    ) -> None:
        stand_ins = known.standing_in_for(debian)
        locked = self.lock.packages.get("conda", {}) if self.lock else {}
        pins = [f"{name} =={pin.replace('=', ' ')}" for name, pin in locked.items()]
        optional = [*extras, *dict.fromkeys(stand_ins.values())]
        cuda = series(self.combination.cuda)
        left_out = self.installers.conda_install(self.prefix, self.attempt, specs, optional, pins, cuda)
        for name in (name for name, spec in stand_ins.items() if spec in left_out):
            message = f"The prefix lacks the system package {name}: conda-forge has none that fits."
            fix = f"If it is needed, ask an administrator to install {name} (that is its name on Debian and Ubuntu)."
            self.prefix.note(Finding("apt-package-left-out", message, fix))

    def _pip_flags(self, work: str) -> list[str]:
        return ["--refresh"] if self.refresh else ["--constraint", f"{work}/lock.txt"] if self.lock else []

    def _install_torch(self, work: Path) -> None:
        torch = self._torch
        if torch.source == "conda-forge":
            return
        arguments = [*torch_requirements(torch), *torch.companions, *self._pip_flags(str(work))]
        variables = {}
        if torch.source == "pytorch":  # Its index also holds old copies of other packages, so both are compared.
            index = self.installers.downloads.network.torch_mirror or TORCH_INDEX
            variables = {"UV_INDEX": f"{index.rstrip('/')}/{torch.variant}", "UV_INDEX_STRATEGY": "unsafe-best-match"}
            # torchaudio is built for one CUDA variant too.
            arguments += [each for each in self.combination.pip if re.match(r"(?i)torchaudio[^@]*$", each)]
        self.installers.link_wheels(self.prefix, self.attempt, arguments, variables)

    def _install_required(self, work: Path) -> None:
        held = installed_packages(self.prefix)
        kept = [
            *(f"{name}=={held[name]}" for name in ("torch", "torchvision") if name in held),
            *self._torch.companions,
        ]
        write_atomically(work / "keep.txt", "\n".join(kept))
        install = ["uv", "pip", "install", f"--python={self.prefix.python}", "--no-build-isolation"]
        command = [*install, "--constraint", "/work/keep.txt", *self._pip_flags("/work"), *self.combination.pip]
        self.installers.change(self.prefix, self.attempt, Task(command, readable={"/work": work}))

    def _install_wanted(self, known: CondaPackages, work: Path) -> None:
        """The steps of templates/stages/wanted.j2, with conda-forge in place of apt."""

        def run(script: str, *arguments: str, **variables: str) -> None:
            command = ["python", "-B", f"/work/setup/wanted/{script}", *arguments]
            task = Task(command, writable={"/work": work}, environment={"MATRIXBUILD_INPUTS": "/work", **variables})
            self.installers.change(self.prefix, self.attempt, task)

        for name, archive in self.git_archives.items():
            shutil.copyfile(archive, work / "git" / f"{name}.tar")
        providers = json.loads((work / "setup/wanted/libraries.json").read_bytes())
        # Python finds the prefix's libraries by itself, and ldd has to be told.
        libraries = {"LD_LIBRARY_PATH": str(self.prefix.path / "lib")}
        for input in ("wanted.json", "names.json")[: 2 if self.combination.wanted_names else 1]:
            run("python_packages.py", f"/work/{input}", *self._pip_flags("/work"))
            run("libraries.py", "list", "/work/missing.txt", **libraries)
            missing = [providers[each][0] for each in (work / "missing.txt").read_text().split() if each in providers]
            if missing:
                self._install_from_conda(known, [], [], missing)
        run("libraries.py", "link")
        run("libraries.py", "check", **libraries)
