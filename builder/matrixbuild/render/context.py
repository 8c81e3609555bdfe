"""Renders a combination's Dockerfile, and collects the files that it mounts."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from ..checks.known import cuda_packages
from ..compat.facts import Facts
from ..compat.resolve import (
    PORTABLE_RELEASE,
    BaseKind,
    TorchBuild,
    base_for,
    debian_image,
    gcc_outruns,
    gcc_source,
    torch_build,
)
from ..matrix.model import Combination
from ..matrix.python_packages import python_packages
from ..util.errors import InputError
from ..util.files import digest, write_atomically
from ..util.versions import MOVING, numbers

DOCKERFILES: dict[BaseKind, str] = {"nvidia": "Dockerfile", "portable": "Dockerfile.portable"}
CXX_RUNTIME = "own_libstdcxx.pth"
PREFIX_FILES = ("packages.yaml", "nvcc", "activate", "on-activate.sh", "on-deactivate.sh", "enter", CXX_RUNTIME)
TOOLS_IMAGE = debian_image(PORTABLE_RELEASE)


@dataclass(frozen=True)
class Context:
    dockerfile: str
    files: dict[str, str]

    @property
    def key(self) -> str:
        return digest(self.files)

    def write(self, folder: Path) -> None:
        for name, text in self.files.items():
            path = folder / name
            if not path.is_file() or path.read_bytes() != text.encode():
                write_atomically(path, text)


@dataclass(frozen=True)
class Pins:
    """The files of a lock, by step."""

    files: dict[str, str]
    refresh: bool = False

    @property
    def pip_flags(self) -> str:
        if self.refresh:
            return " --refresh"
        return " --constraint /lock.txt" if "pip" in self.files else ""


class Renderer:
    def __init__(self, template_folders: Sequence[Path], facts: Facts) -> None:
        self._facts = facts
        self._loader = jinja2.ChoiceLoader(
            [
                jinja2.FileSystemLoader(list(template_folders), encoding="utf-8-sig"),
                jinja2.FunctionLoader(lambda name: packages_json() if name == PACKAGES_FILE else None),
            ]
        )
        self._templates = SandboxedEnvironment(  # The folder that holds them may be someone else's repository.
            loader=self._loader,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self._templates.filters["quote"] = _quote

    def image(
        self,
        combination: Combination,
        kind: BaseKind,
        pins: Mapping[str, str] | None = None,
        refresh: bool = False,
        inherited: Pins | None = None,
    ) -> Context:
        """`pins` holds the files of a lock. Without them it is the recipe itself, which resolves afresh.

        `inherited` takes their place in every stage but that of the entry's added packages.
        """
        own = Pins(dict(pins or {}), refresh)
        shared = inherited or own
        own_prefix = "own-" if inherited else ""
        files = shared.files | {own_prefix + name: text for name, text in own.files.items()}
        base = base_for(combination.cuda, kind, self._facts)
        torch = torch_build(combination, self._facts)
        source, version = gcc_source(combination.gcc, base, self._facts)
        context = self._render(
            "Dockerfile.j2",
            DOCKERFILES[kind],
            combination=combination,
            base=base,
            torch=torch,
            torch_requirements=torch_requirements(torch),
            gcc={"source": source, "version": version, "outruns_base": gcc_outruns(combination.gcc, base, self._facts)},
            tools_image=TOOLS_IMAGE,
            pip_flags=shared.pip_flags,
            locks={name: name for name in shared.files},
            own_pip_flags=own.pip_flags,
            own_locks={name: own_prefix + name for name in own.files},
        )
        inputs = {f"lock/{name}.txt": text for name, text in files.items()}
        if combination.has_wanted_packages:
            inputs |= wanted_files(combination, torch.companions)
        return Context(context.dockerfile, context.files | inputs)

    def full(self, packages: Sequence[str], apt: Sequence[str]) -> Context:
        return self._render("full.Dockerfile.j2", "Dockerfile", packages=packages, apt=apt)

    def with_apt(self, packages: Sequence[str]) -> Context:
        return self._render("apt.Dockerfile.j2", "Dockerfile", apt=packages)

    def prefix_file(self, name: str, **values: object) -> str:
        return self._templates.get_template(f"prefix/{name}").render(**values)

    def prefix_key(self, combination: Combination) -> str:
        """A prefix takes its versions and the scripts for wanted packages from the image's recipe."""
        own = [self._loader.get_source(self._templates, f"prefix/{name}")[0] for name in PREFIX_FILES]
        return digest([self.image(combination, "portable").key, own])

    def _render(self, template: str, dockerfile: str, **values: object) -> Context:
        try:
            text = self._templates.get_template(template).render(dockerfile=dockerfile, **values)
            text = re.sub(r"\n{3,}", "\n\n", text)
            mounted = re.findall(r"(?:--mount=\S*source=|^COPY )(setup/[\w./-]+)", text, re.MULTILINE)
            files = {name: self._loader.get_source(self._templates, name)[0] for name in sorted(mounted)}
        except jinja2.TemplateSyntaxError as error:
            raise InputError(f"{error.filename}:{error.lineno}: {error.message}") from error
        except jinja2.TemplateNotFound as error:
            raise InputError(f"A template refers to {error.name}, which is not in templates/.") from error
        except (jinja2.TemplateError, UnicodeDecodeError, TypeError) as error:
            raise InputError(f"A template in templates/ cannot be rendered: {error}") from error
        return Context(dockerfile, {dockerfile: text, **files})


def torch_requirements(torch: TorchBuild) -> tuple[str, ...]:
    """An unknown torchvision is left to the resolver. The template itself asks pip for a torch that moves."""
    version = None if torch.version in MOVING else torch.version
    if torch.source == "conda-forge":
        build = (torch.variant or "cu").replace("cu", "cuda") + "*"
        return f"pytorch={_pattern(version)}={build}", f"torchvision={_pattern(torch.torchvision)}={build}"
    local = f"+{torch.variant}" if torch.source == "pytorch" else ""
    vision = f"torchvision=={_pattern(torch.torchvision, local)}" if torch.torchvision else "torchvision"
    return (f"torch=={_pattern(version, local)}", vision) if version else (vision,)


def _pattern(version: str | None, local: str = "") -> str:
    if version is None:
        return "*"
    return version + local if len(numbers(version)) == 3 else version + ".*"


def _quote(value: str | Sequence[str]) -> str:
    return shlex.quote(value) if isinstance(value, str) else shlex.join(value)


PACKAGES_FILE = "setup/wanted/packages.json"


def wanted_files(combination: Combination, limits: Sequence[str]) -> dict[str, str]:
    """The input of each installing step, parsed here so that the scripts in the image need no parser.

    `wanted_names`, and the packages that hold them, get a step of their own, so adding one keeps the earlier layers.
    """
    table, modules = python_packages(), [f"{name.partition('(')[0]}." for name in combination.wanted_names]
    packages = [_package(each) for each in combination.wanted]
    later = [each for each in packages if f"{table.module(str(each['name']))}." in modules]
    first = [each for each in packages if each not in later]
    required = [_unpinned(each) if Requirement(each).url else each for each in combination.pip]
    shared = {"as_of": combination.as_of, "limits": list(limits), "required": required}
    files: dict[str, object] = {"wanted.json": {**shared, "packages": first, "names": [], "installed": None}}
    if combination.wanted_names:
        installed = [each["name"] for each in first]
        files["names.json"] = {
            **shared,
            "packages": later,
            "names": list(combination.wanted_names),
            "installed": installed,
        }
    texts = {name: json.dumps(content, indent=1) + "\n" for name, content in files.items()}
    return texts | {"git/README": "A run puts the sources of wanted packages from git here.\n"}


def packages_json() -> str:
    """What the scripts in the image need to know of packages in general."""
    table = python_packages()
    too_slow = [name for name, each in table.packages.items() if each.too_slow_to_build]
    too_slow += [name for name, each in cuda_packages().items() if each.too_slow_to_build]
    known = {
        "nvidia_libraries": table.nvidia_libraries,
        "too_slow_to_build": sorted(too_slow),
        "loaded_by_name": {name: each.loads for name, each in table.packages.items() if each.loads},
    }
    return json.dumps(known, indent=1) + "\n"


def _package(text: str) -> dict[str, object]:
    requirement = Requirement(text)
    name = canonicalize_name(requirement.name)
    return {"name": name, "text": str(requirement), "unpinned": _unpinned(text), "has_address": bool(requirement.url)}


def _unpinned(text: str) -> str:
    requirement = Requirement(text)
    requirement.specifier, requirement.url = SpecifierSet(), None
    return str(requirement)
