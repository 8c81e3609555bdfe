"""Reads a project's folder. Needs no engine and no network."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..matrix.markers import python_range
from ..util.errors import InputError, suggest
from .choice import choose
from .code.imports import Imports
from .code.uses import Code, Use
from .entry_points import ProjectFiles, Targets, find_entry_points
from .model import AptPackage, EntryPoint, Extension, Package, Project
from .own_extensions import own_extensions
from .own_package import OwnPackage, read_own_package
from .packages import Packages
from .sources import pip
from .sources.branches import Branches
from .sources.gather import gather, main_sources
from .sources.source import Kind, Source
from .specs import normal
from .tree import Tree, base, is_inside, read_submodules


def read_project(
    folder: Path,
    python: str | None = None,
    entries: Sequence[str] | None = None,
    extras: Sequence[str] = (),
    versions: Mapping[str, str] | None = None,
) -> Project:
    """`python` is the version or range that an option asks for. It decides which environment markers hold.

    `entries` are commands that take the place of the entry points, and `extras` are those of the project's package.
    `versions` are the chosen ones. They decide the branches of install scripts that test a version.
    """
    if not folder.is_dir():
        raise InputError(f"The project {folder} is not a folder.")
    tree = Tree(folder)
    submodules = read_submodules(tree)
    foreign = [each.path for each in submodules]
    branches = Branches(versions or {})
    sources = gather(tree, foreign, branches)
    main = main_sources(sources)
    declared = choose(tree, sources, main, python_range(python))

    followed = [each for each in sources if each in main or each.is_referred_to]
    installed = list(dict.fromkeys(path for source in followed for path in source.folders))
    imports = Imports(tree)
    # What an empty submodule holds can be told only from its being installed, even as an option.
    optional = (path for source in followed for path in source.optional_folders)
    empty = [path for path in optional if not tree.under(path) and path not in installed]
    with_cmake = dict.fromkeys(path for source in followed for path in source.cmake_folders)
    own = own_extensions(tree, imports, submodules, installed + empty, with_cmake)
    for path in (each for each in installed if all(each != extension.path for extension in own)):
        if not tree.under(path) and not any(is_inside(path, each) for each in foreign):
            message = f"The instructions install {path}, which is missing or empty."
            tree.note("folder-missing", message, "Fetch it as they say, or add it to the matrix.")

    package = read_own_package(tree)
    targets = Targets(tree, Code(ProjectFiles(tree)), package)
    entry_points = _entry_points(targets, entries, sources, foreign)
    # A script at the top finds the package beside it, and any other needs it installed.
    is_needed = any("/" in each.path and not each.is_optional for each in entry_points)
    if package and (
        extras
        or package.scripts
        or (is_needed and package.is_buildable)
        or any(_is_release_of(package, tree, each) for source in followed for each in source.packages)
    ):
        installed = list(dict.fromkeys([*installed, "."]))
    for source in followed:
        source.packages = [each for each in source.packages if not (package and _is_release_of(package, tree, each))]
    built = {each.path for each in own if each.kind != "jit"}
    described = {
        path: each
        for path in dict.fromkeys([*installed, *filter(None, built)])
        if (each := read_own_package(tree, path))
    }
    own += [_python_package(path, each) for path, each in described.items() if path not in built]
    followed += [_build_requirements(tree, each) for each in described.values()]
    if package or extras:
        # Beside written instructions, a Dockerfile is often that of one service, with extras of its own.
        instructing = [each for each in followed if each.kind != Kind.DOCKERFILE and "." in each.folders] or followed
        followed.append(_extras(tree, package, extras, {name for each in instructing for name in each.extras}))

    torch = next((each for each in declared if each.name == "torch" and each.chosen), None)
    mentioned = [each for source in sources for each in (*source.packages, *source.later, *source.optional)]
    collector = Packages(tree, imports, own, foreign)
    packages, third_party = collector.collect(followed, torch, _imports_of(entry_points, targets), mentioned)
    switches = {key: each for source in reversed(followed) for key, each in source.switches.items()}
    extensions = tuple(
        replace(each, switches=switches.get(each.path or each.name, each.switches)) for each in (*own, *third_party)
    )
    return Project(
        tree.root,
        declared,
        extensions,
        tuple(packages),
        _apt(followed),
        tuple(tree.findings),
        tuple(entry_points),
        tuple(mentioned),
        branches.depend_on_versions,
    )


def _entry_points(
    targets: Targets, commands: Sequence[str] | None, sources: Sequence[Source], foreign: Sequence[str]
) -> list[EntryPoint]:
    if commands is None:
        found = find_entry_points(targets, sources, foreign)
    else:
        found = [EntryPoint(each.path, each.command, text) for text in commands for each in [targets.of_command(text)]]
    if not found:
        message = "No script of the project was found, so nothing checks that it starts."
        targets.tree.note("no-entry-point", message, "Name one with --entry.")
    return found


def _imports_of(entry_points: Sequence[EntryPoint], targets: Targets) -> list[Use]:
    started = (targets.of_command(each.start) for each in entry_points if not each.is_optional)
    uses = (use for each in started for use in targets.code.reach(each.path, each.folder, bool(each.script)).uses)
    return [use for use in uses if use.is_import and use.need not in ("maybe", "optional") and not use.conditions]


def _is_release_of(package: OwnPackage, tree: Tree, listed: Package) -> bool:
    """Instructions often install the project from PyPI or from its own address."""
    names = {normal(package.name), *([normal(tree.root.name)] if listed.git else [])}
    return listed.name in names


def _python_package(path: str, package: OwnPackage) -> Extension:
    uses_git = any(re.search("scm|vcs|versioning", each) for each in package.build_requirements)
    return Extension(package.name or base(path).strip(".") or "project", "python", path, has_version_from_git=uses_git)


def _build_requirements(tree: Tree, package: OwnPackage) -> Source:
    """A build has no network, so the image must hold them. It has its own torch and setuptools."""
    source = Source(tree, package.file, Kind.METADATA)
    for text in package.build_requirements:
        if not re.match(r"(?i)(torch|numpy|oldest-supported-numpy|wheel|pip|ninja|cmake)\b(?![-_])", text):
            pip.require(source, text, 1)
    source.packages = [each for each in source.packages if each.name != "setuptools"]
    return source


def _extras(tree: Tree, package: OwnPackage | None, asked: Sequence[str], instructed: set[str]) -> Source:
    known = package.extras if package else {}
    if unknown := [name for name in asked if name not in known]:
        advice = suggest(unknown[0], known) if known else "It has none that can be read."
        raise InputError(f"The project has no extra called {unknown[0]!r}. {advice}")
    source = Source(tree, package.file if package else ".", Kind.METADATA)
    for text in (each for name in dict.fromkeys([*asked, *sorted(instructed)]) for each in known.get(name, ())):
        pip.require(source, text, tree.text(source.file).partition(text)[0].count("\n") + 1)
    source.packages = [each for each in source.packages if package and not _is_release_of(package, tree, each)]
    return source


def _apt(sources: list[Source]) -> tuple[AptPackage, ...]:
    """Several Dockerfiles are alternatives, so only the highest-ranked one counts."""
    alternatives = [each for each in sources if each.kind == Kind.DOCKERFILE][1:]
    first: dict[str, AptPackage] = {}
    for source in sources:
        for package in () if source.is_dump or source in alternatives else source.apt:
            first.setdefault(package.name, package)
    return tuple(first.values())
