"""Turns the extensions that were found in a project into those of a matrix."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import webencodings

from ..checks.known import cuda_packages
from ..checks.model import Check
from ..checks.sources import MOVING_REFS
from ..matrix.document import shapes_of
from ..matrix.extensions import Extension as MatrixExtension
from ..matrix.model import START
from ..matrix.values import read_value
from ..util.errors import InputError
from ..util.findings import Finding
from .model import Extension, Package, Project, Switches
from .specs import agree, normal
from .tree import MAX_BYTES

# A setup.py that says one of these needs more than its own folder.
_REACHES_UP = re.compile(r"\.\.[/'\"]|pardir|\.parent\.parent|\.parents\[|dirname\(\s*(?:\w+\.)*dirname\(")
PACKAGE_TIMEOUT_MINUTES = 600  # Some take hours.


@dataclass(frozen=True)
class PlannedExtension:
    found: Extension
    planned: MatrixExtension  # It has only a name if no source is known.
    why_not: Finding | None = None  # If it is not built.

    @property
    def name(self) -> str:
        return self.planned.name

    @property
    def is_missed(self) -> bool:
        return bool(self.why_not and self.found.is_used)

    @property
    def is_pinned(self) -> bool:
        """To one release or to a date, so that another may be tried."""
        package, planned = self.found.package, self.planned
        is_at_tag = package and not package.git and planned.ref != "HEAD"
        return self.found.kind != "python" and bool(
            "==" in (planned.pypi or "") or is_at_tag or (planned.git and planned.as_of)
        )


def plan_extensions(
    project: Project, checks: Mapping[str, Check], unpinned: Collection[str], repair: bool, as_of: str | None
) -> list[PlannedExtension]:
    """`checks` are those of the templates, and `unpinned` names the extensions that may take any release."""
    found: dict[str, PlannedExtension] = {}
    for extension in sorted(project.extensions, key=lambda each: (each.kind != "package", each.path == ".")):
        model = _model_of(extension.package, checks)
        is_free = model and model.name not in found
        name = model.name if model and is_free else _free_name(extension.name, {*checks, *found, "build", START})
        planned, why_not = MatrixExtension(name, repair=repair, headers="light" if repair else None), None
        try:
            planned = _with_source(planned, extension, project.folder, name in unpinned)
            planned = _with_switches(planned, extension.switches)
            facts = cuda_packages().get(extension.name) if extension.kind == "package" else None
            planned = replace(planned, binary=bool(facts and facts.has_binaries))
            is_open = planned.ref in MOVING_REFS if planned.git else planned.binary and "==" not in str(planned.pypi)
            if is_open and name not in unpinned:
                planned = replace(planned, as_of=as_of)
            if model and extension.package and (name in unpinned or _is_known_to(model, extension.package)):
                minutes = max(PACKAGE_TIMEOUT_MINUTES, round(model.definition.timeout_minutes))
                planned = replace(planned, like=model.name, timeout_minutes=minutes)
                if model.definition.build and model.definition.build.headers == "full":
                    planned = replace(planned, headers=None)
            elif facts and facts.build:
                planned = replace(planned, environment={**facts.build.environment, **planned.environment})
        except InputError as error:
            fix = "Give its source under `extensions`, in the matrix that `init` writes."
            why_not = Finding("extension-not-built", f"{extension.name} is not built: {error}", fix)
        if not extension.is_used:
            message = f"{extension.name} is not built, since none of the project's code imports it."
            why_not = Finding("extension-unused", message, "`init` writes its entry as a comment.", "note")
        found[name] = PlannedExtension(extension, planned, why_not)
    built = [each for each in found.values() if not each.why_not]
    for each in built:
        needs = tuple(other.name for other in built if other is not each and _needs(each, other, built, project))
        found[each.name] = replace(each, planned=replace(each.planned, needs=needs))
    return list(found.values())


def _model_of(package: Package | None, checks: Mapping[str, Check]) -> Check | None:
    """A fork from git may have any interface, so only what comes from the index counts."""
    if not package or package.git:
        return None
    catalogue = (check for check in checks.values() if check.is_catalogued)
    listing = (check for check in catalogue if normal(check.definition.releases[0].package) == package.name)
    return next(listing, None)


def _is_known_to(model: Check, package: Package) -> bool:
    """A range takes its newest release, so it is enough that it reaches those that the probe knows."""
    return agree(_spec(package), model.definition.known_releases or "")


def _spec(package: Package) -> str:
    """A wheel's address, or a local version such as +cu118, names a build for other versions."""
    return re.sub(r"\+[\w.]*", "", f"=={package.version}" if package.version else package.spec)


def _free_name(wanted: str, taken: Collection[str]) -> str:
    name = re.sub(r"^[^a-z]+", "", re.sub(r"[^a-z0-9]+", "_", wanted.lower()))[:31].rstrip("_") or "extension"
    return next(each for each in (name, *(f"{name[:27]}_{n}" for n in range(2, len(taken) + 3))) if each not in taken)


def _with_source(planned: MatrixExtension, extension: Extension, folder: Path, unpinned: bool) -> MatrixExtension:
    shapes = shapes_of(MatrixExtension)
    if extension.package:
        keys = _package_keys(extension.package, unpinned)
        keys = {key: read_value(_without_none(shapes[key]), text) for key, text in keys.items()}
        if extension.kind == "python":
            return replace(planned, **keys, cuda=False, headers=None)
        return replace(planned, **keys, timeout_minutes=PACKAGE_TIMEOUT_MINUTES)
    assert extension.path
    if extension.is_empty:
        raise InputError("its submodule is empty.")
    planned = replace(planned, path=folder, follow_links=False)
    if extension.kind == "python":  # The source has no .git to take a version from.
        variables = {"SETUPTOOLS_SCM_PRETEND_VERSION": "0"} if extension.has_version_from_git else {}
        planned = replace(planned, cuda=False, headers=None, environment=variables)
    if extension.kind == "cmake":  # Its CMakeLists.txt often reaches into other folders.
        return replace(planned, subdirectory=extension.path, cuda=extension.has_kernels, headers=None, apt=("cmake",))
    if extension.kind == "jit":
        calls = [call for call in extension.calls if not call.needs_arguments and ":" not in call.file]
        if not calls:
            raise InputError("it is compiled on first use, by a function that cannot be called without arguments.")
        triggers = [f"{call.file}:{call.function}" if call.function else call.file for call in calls]
        return replace(planned, jit=tuple(dict.fromkeys(triggers)))
    if extension.path != "." and _REACHES_UP.search(_text(folder / extension.path / "setup.py")):
        return replace(planned, subdirectory=extension.path)
    return replace(planned, path=(folder / extension.path).resolve())


def _with_switches(planned: MatrixExtension, switches: Switches) -> MatrixExtension:
    environment = {**planned.environment, **dict(switches.environment)}
    return replace(planned, environment=environment, arguments=switches.arguments, config_settings=switches.settings)


def _without_none(shape: Any) -> Any:
    return shape.__args__[0] if type(None) in getattr(shape, "__args__", ()) else shape


def _package_keys(package: Package, unpinned: bool) -> dict[str, Any]:
    facts = cuda_packages().get(package.name)
    if package.git:
        keys = {"git": package.git, "ref": package.ref, "subdirectory": package.subdirectory}
    elif facts and not facts.on_pypi:
        if not facts.git:
            raise InputError("PyPI does not have it, and the project does not say where it is.")
        keys = {"git": facts.git, "subdirectory": facts.subdirectory}
    elif package.url and not facts:
        raise InputError("the project names only a ready-made file of it, which fits the authors' versions alone.")
    elif facts and not unpinned and (release := _incomplete_release(_spec(package), facts.incomplete_releases)):
        keys = {"git": facts.git, "ref": f"v{release}"}
    else:
        keys = {"pypi": package.name + ("" if unpinned else _spec(package))}
    return {key: value for key, value in keys.items() if value}


def _incomplete_release(spec: str, incomplete: Collection[str]) -> str | None:
    pin = re.fullmatch(r"==([\w.]+)", spec)
    return pin[1] if pin and any(agree(spec, each) for each in incomplete) else None


def _needs(entry: PlannedExtension, other: PlannedExtension, order: list[PlannedExtension], project: Project) -> bool:
    """Whether importing it takes the other. Only on earlier ones, unless that is known, so that there is no circle."""
    extension, modules = entry.found, other.found.modules
    if extension.kind == "python":
        return False
    if extension.package:
        facts = cuda_packages().get(extension.name)
        return bool(facts and other.found.package and other.found.name in facts.needs)
    if order.index(other) > order.index(entry) or not modules or other.found.kind == "jit":
        return False
    tops = {each.partition(".")[0] for each in modules} - {each.partition(".")[0] for each in extension.modules}
    statement = re.compile(rf"^(?:import|from) +(?:{'|'.join(map(re.escape, tops))})\b", re.MULTILINE)
    return bool(tops) and any(statement.search(_text(path)) for path in _own_python(extension, project.folder))


def _own_python(extension: Extension, folder: Path) -> Iterator[Path]:
    yield from (folder / call.file for call in extension.calls)
    for top in {each.partition(".")[0] for each in extension.modules if extension.kind != "jit"}:
        if top.isidentifier() and not (package := folder / (extension.path or ".") / top).is_symlink():
            yield from package.rglob("*.py")


def _text(path: Path) -> str:
    if path.is_symlink() or not path.is_file() or path.stat().st_size > MAX_BYTES:
        return ""
    return webencodings.decode(path.read_bytes(), "utf-8")[0]
