"""Merges what the sources list into the packages to install, and sets the CUDA packages apart."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from packaging.specifiers import SpecifierSet

from ..checks.known import cuda_name, cuda_packages
from ..matrix.markers import depends_on_python
from ..matrix.python_packages import python_packages
from ..util.versions import numbers
from .code.imports import Import, Imports
from .code.uses import Use
from .model import Declared, Extension, Package
from .sources.source import Kind, Source
from .specs import agree, import_names, normal
from .tree import SIDE_FOLDER, VENDORED, Tree, base, is_inside

COME_WITH_TORCH = ("numpy", "pillow", "setuptools")
ADD_IT = "If you need it, add it to the matrix."


class Packages:
    def __init__(self, tree: Tree, imports: Imports, own: Sequence[Extension], foreign: Sequence[str]) -> None:
        """`foreign` has the folders whose imports are not the project's."""
        self.tree, self.imports, self.foreign = tree, imports, foreign
        built = [each for each in own if each.kind != "jit"]
        names = [name for each in built for name in (each.name, *(module.split(".")[0] for module in each.modules))]
        self.own_names = {cuda_name(name) or normal(name) for name in names}
        self.listed: dict[str, Package] = {}

    def collect(
        self, sources: Sequence[Source], torch: Declared | None, imported: Sequence[Use], mentioned: Sequence[Package]
    ) -> tuple[list[Package], list[Extension]]:
        """`imported` is what the entry points import, and `mentioned` is every package that any file names."""
        followed = _main_install_route(sources)
        for source in sources:
            theirs = [each.spec for each in source.declared if each.name == "torch"]
            # An alternative for another torch has pins for that torch.
            if source in followed or not torch or not theirs or any(agree(each, torch.spec) for each in theirs):
                self._take(source, source in followed, imported)
        for name, facts in cuda_packages().items():
            if name in self.listed and facts.replaces:
                self.listed.pop(facts.replaces, None)
        for package in (each for source in sources for each in source.later if self._is_wanted(each)):
            use = self._first_use(import_names(package.name)[0])
            if use and use.is_required:
                self._merge(package)
        had_none = not self.listed
        self._add_imported(imported, mentioned)
        instructions = [source for source in sources if source.kind != Kind.PROSE]
        optional = [
            each for source in instructions for each in (*source.later, *source.optional) if self._is_wanted(each)
        ]
        optional = [each for each in optional if each.name not in self.listed]
        self._note_all(
            "optional-package", "These are optional, or needed for only one task, so they are left out", optional
        )
        if had_none and not imported:
            self._add_common_imports()
        self._add_undeclared_cuda_packages([*self.listed.values(), *optional], imported)
        self._constrain([each for source in followed for each in source.constraints if self._is_wanted(each)])
        plain = [each for each in self.listed.values() if not self._is_cuda(each)]
        return plain, [self._as_extension(each) for each in self.listed.values() if self._is_cuda(each)]

    def _take(self, source: Source, whole: bool, imported: Sequence[Use]) -> None:
        """From a dump, or from another way to install, only the packages that the code imports are taken.

        From another way to install, a git package is taken only if an entry point imports it.
        """

        def is_needed(package: Package) -> bool:
            if package.git and imported and not whole:
                return any(provides(package.name, use.imported) for use in imported)
            return self._is_imported(package.name)

        wanted = [each for each in source.packages if self._is_wanted(each)]
        kept = [
            each
            for each in wanted
            if (whole and (not source.is_dump or self._is_cuda(each) or python_packages()[each.name].used_indirectly))
            or is_needed(each)
            or each.name in self.listed
        ]
        for package in kept:
            if whole or package.name not in self.listed or self.listed[package.name].is_bare:
                self._merge(package)
        if not whole:
            # A list of which no line was understood is never chosen, and must not go unmentioned for that.
            for finding in source.findings if source.kind <= Kind.REQUIREMENTS and not source.packages else ():
                self.tree.note(*finding)
            left = [
                each for each in wanted if each.name not in self.listed and (self._is_cuda(each) or not source.is_dump)
            ]
            self._note_all(
                "package-left-out",
                "Only an alternative installation lists these, and the code does not import them",
                left,
            )
            return
        for finding in source.findings:
            self.tree.note(*finding)
        if source.is_dump:
            message = (
                f"{source.file} lists a whole environment. Of {len(wanted)} packages, the {len(kept)} in use are kept."
            )
            self.tree.note("machine-dump", message, "If you need one, add it to the matrix.")
            bare = [each for each in kept if self.listed.get(each.name) == each and each.is_bare]
            self._note_all("version-lost", "These have no version that an index knows, so they are unpinned", bare)

    def _merge(self, package: Package) -> None:
        if python_packages()[package.name].follows_torch:
            is_imported = self._is_imported(package.name)
            if not package.is_bare and (is_imported or package.name == "triton"):
                self._note_all("version-lost", "The chosen torch decides the version of", [package])
            if not is_imported:
                return
            package = Package(package.name, package.file, package.line)
        first = self.listed.get(package.name)
        if not first or (first.is_bare and not package.is_bare):
            self.listed[package.name] = package
        elif first.spec and package.spec and first.marker == package.marker and not agree(first.spec, package.spec):
            if (
                first.file.endswith((".yml", ".yaml"))
                and package.file.endswith((".txt", ".toml", ".py"))
                and _is_newer(package, first)
            ):
                first, package = package, first  # A conda file is often exported once, and then left behind.
                self.listed[first.name] = first
            message = f"{_cite(first)} overrules {_cite(package)}."
            self.tree.note("versions-disagree", message, "To take the other, name it in the matrix.")
        elif first.marker and package.marker and first.marker != package.marker:
            self.listed[package.requirement] = package

    def _constrain(self, constraints: Sequence[Package]) -> None:
        """A constraint narrows a package that is installed anyway, and installs nothing itself."""
        unused = []
        for constraint in (each for each in constraints if not each.is_bare):
            name, package = constraint.name, self.listed.get(constraint.name)
            if python_packages()[name].follows_torch:
                self._note_all("version-lost", "The chosen torch decides the version of", [constraint])
            elif not package and name != "numpy":  # Every image has numpy.
                unused.append(constraint)
            elif not package:
                self.listed[name] = constraint
            elif depends_on_python(constraint.marker) and not self._is_cuda(constraint):
                self.listed[constraint.requirement] = constraint
            elif package.is_bare:
                self.listed[name] = replace(constraint, extras=package.extras, marker=package.marker)
            elif package.spec and constraint.spec and agree(package.spec, constraint.spec):
                both = constraint.spec if constraint.version else str(SpecifierSet(package.spec) & constraint.spec)
                if not package.version:
                    self.listed[name] = replace(package, spec=both, version=constraint.version)
            else:
                message = f"{_cite(package)} overrules {_cite(constraint)}."
                self.tree.note("versions-disagree", message, "To take the other, name it in the matrix.")
        self._note_all("constraint-unused", "No file lists these packages, so their constraints are not used", unused)

    def _add_imported(self, uses: Sequence[Use], mentioned: Sequence[Package]) -> None:
        added = []
        for use in uses:
            package = package_for(use.imported, mentioned)
            is_provided = any(provides(name, use.imported) for name in (*self.listed, *COME_WITH_TORCH))
            if package and not is_provided and self._is_wanted(package) and not cuda_name(package.name):
                added.append(package if package.file else replace(package, file=use.file, line=use.line))
                self._merge(added[-1])
        self._note_all(
            "undeclared-package", "The entry points import these, and the instructions leave them out", added
        )

    def _add_common_imports(self) -> None:
        found: dict[str, Package] = {}
        for name in python_packages().packages:
            module = import_names(name)[0]
            use = self._first_use(module) if python_packages()[name].install_on_import else None
            if use and use.is_required:
                found.setdefault(module, Package(name, use.file, use.line))
        self.listed |= {each.name: each for each in found.values()}
        self._note_all("undeclared-package", "No file lists packages, so these come from imports", found.values())

    def _add_undeclared_cuda_packages(self, declared: Sequence[Package], imported: Sequence[Use]) -> None:
        names = [*(each.name for each in declared), *self.own_names]
        # A fork is often named for what it changes, and keeps the module: depth-diff-gaussian-rasterization.
        forks = [*self.own_names, *(each.name for each in declared if each.git)]
        names += [name for name in cuda_packages() if any(f"-{name}-" in f"-{fork}-" for fork in forks)]
        provided = {module for name in names for module in import_names(name)}
        for name in cuda_packages():
            module = import_names(name)[0]
            use = None if module in provided else self._first_use(module)
            if not use:
                continue
            provided.add(module)
            by_entry_point = any(each.imported.partition(".")[0] == module for each in imported)
            if by_entry_point or (use.is_required and not imported):
                old = cuda_packages()[name].old_modules
                spec = next((old[part] for part in use.parts[1:2] if part in old), "")
                self.listed[name] = Package(name, use.file, use.line, spec)
                message = f"{use.file}:{use.line} imports {module}, which nothing declares. {name}{spec} is added."
                self.tree.note("undeclared-package", message, "If the code needs an older one, pin it in the matrix.")
            else:
                message = f"{use.file}:{use.line} imports {module} only in some cases, and nothing declares it."
                self.tree.note("optional-package", message, ADD_IT)

    def _first_use(self, module: str) -> Import | None:
        def is_own(file: str) -> bool:
            is_foreign = VENDORED.search(file) or any(is_inside(file, folder) for folder in self.foreign)
            return not is_foreign and not SIDE_FOLDER.search(file)

        if module.lower() not in self.imports.top_level:
            return None
        if any(base(path) == module and self._has_code(path) for path in self.tree.folders):
            return None
        if f"{module}.py" in self.tree.files:
            return None
        first = None
        for use in (each for each in self.imports.naming(module, is_own) if each.parts[0] == module):
            if use.is_required and self.imports.is_live(use.file):
                return use
            first = first or replace(use, is_required=False)
        return first

    def _has_code(self, folder: str) -> bool:
        """Whether an import could mean this folder. One inside a package is reached through that package."""
        above = folder.rpartition("/")[0]
        is_top = f"{above}/__init__.py" not in self.tree.files
        return is_top and any(path.endswith(".py") for path in self.tree.under(folder))

    def _as_extension(self, package: Package) -> Extension:
        name = cuda_name(package.name)
        facts = cuda_packages().get(name or "")
        if facts and not facts.on_pypi and not (package.git or package.url or package.indexes):
            if facts.git:
                ref = package.version and f"v{package.version.partition('+')[0]}"
                said = f"It comes from {facts.git}" + (f", at the tag {ref}" if ref else "")
                package = replace(package, git=facts.git, ref=ref, subdirectory=facts.subdirectory)
            else:
                said = "No source for it is known"
            message = f"PyPI lacks {package.name} ({package.file}:{package.line}), or has only some releases. {said}."
            self.tree.note("not-on-pypi", message, "If the project means another source, name it in the matrix.")
        modules = import_names(name) if name else ()
        return Extension(package.name, "package", None, package, modules, is_used=not name or self._is_imported(name))

    def _is_cuda(self, package: Package) -> bool:
        facts = cuda_packages().get(cuda_name(package.name) or "")
        if not facts:
            return bool(package.git and re.search(python_packages().cuda_names, package.name))
        if facts.wheel_names:
            return bool(package.git)
        if facts.compiles_on_first_use:
            # It works when installed as an ordinary package, so it is prebuilt only where its check applies.
            is_known = not (package.git or package.url) and agree(package.spec, facts.known_releases or "")
            return is_known and self._is_imported(package.name)
        if facts.compiled_releases and package.is_bare:
            return facts.compiled_if_importing in self.imports.top_level
        return not facts.compiled_releases or agree(package.spec, facts.compiled_releases)

    def _is_wanted(self, package: Package) -> bool:
        is_own = (cuda_name(package.name) or package.name) in self.own_names
        return not is_own and not re.fullmatch(python_packages().provided, package.name)

    def _is_imported(self, name: str) -> bool:
        return any(each.partition(".")[0] in self.imports.top_level for each in _module_guesses(name))

    def _note_all(self, cause: str, message: str, packages: Iterable[Package]) -> None:
        if cited := ", ".join(dict.fromkeys(map(_cite, packages))):
            self.tree.note(cause, f"{message}: {cited}.", "To change that, list them in the matrix.")


def _module_guesses(name: str) -> set[str]:
    """In lower case. A dot is for a namespace package, such as ruamel.yaml."""
    short = re.sub(r"^(python-|py-?)|-(python|py|pytorch|torch|gpu|cuda\d+x?)$", "", name)
    guesses = (*import_names(name), short.replace("-", "_"), name.replace("-", ""))
    return {each.lower() for each in guesses}


def provides(name: str, module: str) -> bool:
    """Whether a package of this name seems to hold the module."""
    return any(f"{module.lower()}.".startswith(f"{each}.") for each in (*_module_guesses(name), name.replace("-", ".")))


def package_for(module: str, mentioned: Sequence[Package]) -> Package | None:
    """Never a guess: the project must name the package, or the table must. One from the table has no place."""
    if module.partition(".")[0] in (*sys.stdlib_module_names, "torch", "torchvision") and not module.startswith(
        "distutils"
    ):
        return None
    table = python_packages()
    known = (name for name, each in table.packages.items() if each.install_on_import)
    listed = next((name for name in known if f"{module}.".startswith(f"{table.module(name)}.")), None)
    for package in sorted(mentioned, key=lambda each: each.file.lower().endswith((".md", ".rst"))):
        is_from_prose = package.file.lower().endswith((".md", ".rst")) and not package.git
        # A list in a README may give a module's name, such as cv2 or yaml, in place of its package's.
        if provides(package.name, module) and not (is_from_prose and listed and listed != package.name):
            return None if is_from_prose and not table[package.name].install_on_import else package
    return Package(listed, "", 0, table[listed].last_with_module) if listed else None


def _main_install_route(sources: Sequence[Source]) -> list[Source]:
    """What is installed in full: the README, the files it names, the metadata, and the best file of each kind."""
    followed = [each for each in sources if each.is_referred_to or each.kind in (Kind.COMMANDS, Kind.METADATA)]
    alternatives = list(_of(followed, Kind.CONDA))[1:]
    followed = [each for each in followed if each not in alternatives]
    for kind in (Kind.CONDA, Kind.REQUIREMENTS):
        if not any(_of(followed, kind)):
            followed += list(_of(sources, kind))[:1]
    for kind in (Kind.SCRIPT, Kind.DOCKERFILE):
        if not any(each.packages for each in followed):
            followed += list(_of(sources, kind))[:1]
    for source in followed:  # It grows.
        included = {each.file for each in source.references if each.kind == Kind.REQUIREMENTS}
        followed += [each for each in sources if each.file in included and each not in followed]
    return followed


def _of(sources: Sequence[Source], kind: Kind) -> Iterator[Source]:
    return (each for each in sources if each.kind == kind and (each.packages or each.references))


def _is_newer(one: Package, other: Package) -> bool:
    lowest = [
        min((numbers(each.version) for each in SpecifierSet(package.spec)), default=()) for package in (one, other)
    ]
    return lowest[0] > lowest[1]


def _cite(package: Package) -> str:
    return f"{package.name}{package.spec} ({package.file}:{package.line})"
