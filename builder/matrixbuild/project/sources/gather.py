"""Finds the files that say what to install, reads them, and ranks them."""

import posixpath
import re
from collections.abc import Collection

from ...matrix.conda_packages import ENVIRONMENT_FILE
from ...matrix.package_lists import is_conda_file, variant_in
from ..tree import SIDE_FOLDER, VENDORED, Tree, base, is_inside, parent
from .branches import Branches
from .commands import CommandReader
from .dockerfile import read_dockerfile
from .metadata import READERS, read_metadata
from .pip import read_package_list
from .readme import read_page
from .shell import OWN_FOLDER, Shell
from .source import Kind, Reference, Scope, Source

MAX_NESTED = 30
MAX_SOURCES = 200
# Folders that hold the whole project's set-up.
TOP = r"((\.devcontainer|docker\w*|conda[\w-]*|env(s|ironments?)?|requirements|install\w*|setup|scripts?)/)?"
PAGE = re.compile(
    r"readme(\.(md|rst|txt|markdown))?|(docs?/(en/|source/)?|assets/)?(install\w*|setup|environment|get\w*started)\.(md|rst)"
)
KINDS = (
    (Kind.METADATA, re.compile(r"(.*/)?(" + "|".join(re.escape(name.lower()) for name in READERS) + ")")),
    (
        Kind.REQUIREMENTS,
        re.compile(r"(.*/)?(?!cmake)([^/]*(requirement|reqs?\b|freeze|frozen)[^/]*|requirements/[^/]*)\.(txt|in)"),
    ),
    (Kind.REQUIREMENTS, re.compile(r"(.*/)?(conda|env|spec-|pip|package[s_-])[^/]*\.txt")),
    (Kind.DOCKERFILE, re.compile(r"(.*/)?([^/]*\.)?(docker|container)file(?!.*ignore)([._-][^/]*)?")),
    (Kind.SCRIPT, re.compile(r"(.*/)?[^/]*(install|setup|env|build|make|compile)[^/]*\.(ba)?sh")),
    (Kind.CONDA, re.compile(rf"({TOP}[^/]*|.*(env|conda|requirement)[^/]*)\.ya?ml")),
)
TORCH_VARIABLE = re.compile(r"(?i)(py)?torch_ver(sion)?")
SECONDARY = re.compile(
    r"(?<![a-z])(dev|docs?|tests?|lint|ci|cpu|mac(os)?|osx|win(dows)?|rocm|optional|extras?|old)(?![a-z])"
)


def gather(tree: Tree, submodules: Collection[str], branches: Branches) -> list[Source]:
    """Returns the sources in the order in which they overrule each other."""
    sources: list[Source] = []
    commented_out = shown = ""
    for page in (path for path in tree.in_order if PAGE.fullmatch(path.lower())):
        commands, prose = Source(tree, page, Kind.COMMANDS, branches=branches), Source(tree, page, Kind.PROSE)
        commented_out += read_page(commands, prose)
        shown += tree.text(page)
        sources += [commands, prose]
    seen = {source.file for source in sources}

    def add(reference: Reference, scope: Scope, is_referred_to: bool) -> None:
        if reference.file in seen:
            return
        seen.add(reference.file)
        if len(sources) >= MAX_SOURCES:
            message = f"Over {MAX_SOURCES} files say what to install, and only that many were read."
            tree.note("too-many-files", message, "Check the versions and packages in the matrix.")
            return
        if VENDORED.search(reference.file) or any(is_inside(reference.file, each) for each in submodules):
            scope = Scope.VENDORED
        source = Source(tree, reference.file, reference.kind, scope, is_referred_to, branches)
        source.step = reference.step
        _read(source, reference.folder)
        source.step = reference.step
        sources.append(source)
        follow(source)

    def follow(source: Source) -> None:
        for reference in sorted(source.references, key=lambda each: each.step):
            add(reference, source.scope, source.is_referred_to or source.kind in (Kind.COMMANDS, Kind.METADATA))

    for source in list(sources):
        follow(source)
    nested = 0
    # The main files come first, or one that requirements-dev.txt includes would count as secondary too.
    for path, kind in sorted(_candidates(tree), key=lambda each: _scope(each[0])):
        if path in seen:
            continue
        scope = _scope(path)
        if 0 < commented_out.count(base(path)) == shown.count(base(path)):
            scope = Scope.COMMENTED_OUT
        nested += scope == Scope.NESTED
        if scope == Scope.MAIN or nested <= MAX_NESTED:
            add(Reference(path, kind, parent(path)), scope, False)
    references = [each for source in sources for each in source.references]
    constraints = {each.file for each in references} - {each.file for each in references if not each.is_constraints}
    for source in sources:
        _declare_builds(source)
        if source.file in constraints:
            source.packages, source.constraints = [], source.packages
    return sorted(sources, key=_rank)


def _declare_builds(source: Source) -> None:
    """A prebuilt wheel's address tells which torch and CUDA it is for. That counts after all else in its file."""
    for package in source.packages:
        for address in (*package.indexes, package.url or ""):
            if torch := re.search(r"torch-?([12]\.\d+)", address):
                source.declare("torch", f"=={torch[1]}.*", package.line, variant_in(address))


def _candidates(tree: Tree) -> list[tuple[str, Kind]]:
    return [(path, kind) for path in tree.in_order if (kind := _kind(tree, path)) is not None]


def _kind(tree: Tree, path: str) -> Kind | None:
    name = path.lower()
    if not name.endswith((".txt", ".in", "ml", "sh", "setup.py", "setup.cfg", ".lock")) and "file" not in name:
        return None
    kind = next((kind for kind, pattern in KINDS if pattern.fullmatch(name)), None)
    if kind == Kind.METADATA and base(path) not in READERS:
        return None
    if kind == Kind.CONDA and not _is_environment_file(name, tree.text(path)):
        return None
    return kind


def _is_environment_file(name: str, text: str) -> bool:
    """Other YAML files have `dependencies` too, but under another key."""
    found = ENVIRONMENT_FILE.search(text)
    if not found:
        return False
    lines = (line for line in text.split("\n") if line.strip() and not line.lstrip().startswith(("#", "---")))
    is_top_level = _indent(found[0]) <= _indent(next(lines, ""))
    return is_top_level or bool(re.search("env|conda", base(name)))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _scope(path: str) -> Scope:
    is_top = re.fullmatch(rf"{TOP}[^/]*|docker/[^/]*/[^/]*", path.lower())
    return Scope.MAIN if is_top and not SECONDARY.search(base(path).lower()) else Scope.NESTED


def _read(source: Source, folder: str) -> None:
    if source.kind in (Kind.CONDA, Kind.REQUIREMENTS) and not source.file.lower().endswith((".yml", ".yaml")):
        source.kind = Kind.CONDA if is_conda_file(source.text()) else Kind.REQUIREMENTS
    if source.kind == Kind.SCRIPT:
        own_folder = posixpath.relpath(f"/{parent(source.file)}", f"/{folder}")
        shell = Shell(folder)
        CommandReader(source, shell).read(OWN_FOLDER.sub(lambda _: own_folder, source.text()))
        _declare_torch_variable(source, shell)
    else:
        readers = {
            Kind.CONDA: read_package_list,
            Kind.REQUIREMENTS: read_package_list,
            Kind.METADATA: read_metadata,
            Kind.DOCKERFILE: read_dockerfile,
        }
        readers[source.kind](source)


def _declare_torch_variable(source: Source, shell: Shell) -> None:
    """A script may only set TORCH_VERSION, and leave the installing to another script or to a constraints file."""
    if any(each.name == "torch" for each in source.declared):
        return
    for name, value in shell.variables.items():
        if TORCH_VARIABLE.fullmatch(name) and (version := re.fullmatch(r"(?:==)?(\d\.\d+(?:\.\d+)?)", value)):
            lines = enumerate(source.text().split("\n"), 1)
            line = next((number for number, text in lines if f"{name}=" in text and value in text), 1)
            source.declare("torch", f"=={version[1]}.*", line)


def _rank(source: Source) -> tuple[object, ...]:
    # A nested file that the README names may be one part's, so it ranks below the README's own commands.
    is_part = source.kind < Kind.COMMANDS and _scope(source.file) != Scope.MAIN
    kind = Kind.SCRIPT if is_part and source.scope == Scope.MAIN else source.kind
    is_in_side_folder = bool(SIDE_FOLDER.search(source.file))
    is_lock = source.file.endswith(".lock")  # It may be older than the file that it locks.
    depth = source.file.count("/")
    return source.scope, kind, not source.is_referred_to, is_in_side_folder, depth, is_lock, len(source.file)


def main_sources(sources: list[Source]) -> list[Source]:
    """The project's own sources. Nested ones count only if the top names neither torch nor any package."""
    main = [each for each in sources if each.scope == Scope.MAIN]
    if any(each.packages or any(value.name == "torch" for value in each.declared) for each in main):
        return main
    nested = [each for each in sources if each.scope == Scope.NESTED and not SIDE_FOLDER.search(each.file)]
    nested = [each for each in nested if each.packages or each.declared]
    return main + [each for each in nested if parent(each.file) == parent(nested[0].file)]
