"""Plans a project: from what was read of it to the values of a matrix."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from ..checks.known import cuda_name, cuda_packages
from ..checks.sources import Sources, file_names, read_files
from ..compat.nearest import Candidate
from ..matrix.model import Inferred, NamedProject
from ..matrix.values import AptPackage, read_requirement, read_value
from ..util.errors import InputError, MatrixbuildError
from ..util.findings import Finding
from ..util.logins import hide_logins, printable, without_logins
from ..util.versions import major
from .checkout import Checkout
from .model import AXES, Axis, Extension, Package, Project
from .planned_extensions import PlannedExtension, plan_extensions
from .versions import Chooser


class Listed(NamedTuple):
    """Packages for a matrix, each with the place in the project that asks for it."""

    places: dict[str, str]
    findings: list[Finding]


@dataclass(frozen=True)
class ProjectPlan:
    named: NamedProject
    checkout: Checkout
    chooser: Chooser
    tried: tuple[Candidate, ...]  # The last one holds this plan's versions.
    repair: bool = True
    unpinned: frozenset[str] = frozenset()  # Extensions whose pinned release has failed.
    added: tuple[Package, ...] = ()  # Packages that an entry point turned out to need.
    names: tuple[str, ...] = ()  # Names that the code uses, and that a package turned out to lack.
    ported: tuple[Package, ...] = ()  # Dependencies that are built from their source, so that they get the ports.
    build_packages: tuple[tuple[str, str], ...] = ()  # An extension, and a package that its build asked for.
    needs: tuple[tuple[str, str], ...] = ()  # An extension, and another that it turned out to import.
    compiled_on_first_use: frozenset[str] = frozenset()  # Extensions whose wheels turned out to hold only source.
    compiled_from_git: frozenset[str] = frozenset()  # Requirements whose repositories turned out to hold CUDA code.
    read_for: Callable[[Mapping[str, str]], Project] | None = None  # Reads the project again, for some versions.

    @classmethod
    def first(cls, named: NamedProject, checkout: Checkout, chooser: Chooser, repair: bool) -> "ProjectPlan":
        if not (nearest := chooser.candidates(1)):
            raise MatrixbuildError("No combination fits these GPUs and options. `matrixbuild solve` says which clash.")
        return cls(named, checkout, chooser, tuple(nearest), repair)

    @cached_property
    def project(self) -> Project:
        project, query = self.chooser.project, self.candidate.solution.query
        if project.depends_on_versions and self.read_for:
            versions = {axis: version for axis, version in query.versions.items() if version}
            project = replace(self.read_for(versions), declared=project.declared)
        compiled = [each for each in project.packages if each.name in self.compiled_from_git]
        return replace(
            project,
            packages=tuple(each for each in project.packages if each not in compiled),
            extensions=(*(Extension(each.name, "package", package=each) for each in compiled), *project.extensions),
        )

    @property
    def candidate(self) -> Candidate:
        return self.tried[-1]

    @property
    def as_of(self) -> str | None:
        return f"{self.checkout.date:%Y-%m-%d}" if self.checkout.date else None

    @cached_property
    def extensions(self) -> list[PlannedExtension]:
        if self.named.has_own_extensions:
            return []
        ported = (Extension(each.name, "python", package=each) for each in self.ported)
        project = replace(self.project, extensions=(*self.project.extensions, *ported))
        planned = plan_extensions(project, self.chooser.knowledge.checks, self.unpinned, self.repair, self.as_of)
        return [self._completed(each) for each in planned]

    def _completed(self, extension: PlannedExtension) -> PlannedExtension:
        planned = extension.planned
        pip = (*planned.pip, *(package for name, package in self.build_packages if name == planned.name))
        needs = (*planned.needs, *(other for name, other in self.needs if name == planned.name))
        cuda = planned.cuda and planned.name not in self.compiled_on_first_use
        return replace(extension, planned=replace(planned, pip=pip, needs=needs, cuda=cuda))

    @cached_property
    def wanted(self) -> Listed:
        packages, findings = _with_wheels_for(self.candidate, (*self.project.packages, *self.added))
        places = {each.requirement: f"{each.file}:{each.line}" for each in packages}
        names = {each.name for each in self.project.packages}
        for extension in (each.found for each in self.extensions if not each.why_not):
            facts = cuda_packages().get(extension.name) if extension.package else None
            places |= {name: f"for {extension.name}" for name in (facts.requires if facts else ()) if name not in names}
        listed = _listed(places, read_requirement)
        return Listed(listed.places, [*findings, *listed.findings])

    @cached_property
    def wanted_apt(self) -> Listed:
        places = {each.name: f"{each.file}:{each.line}" for each in self.project.apt}
        return _listed(places, partial(read_value, AptPackage))

    @cached_property
    def inferred(self) -> Inferred:
        query = self.candidate.solution.query
        combination = replace(
            self.candidate.combination,
            **{axis: getattr(query, axis) for axis in AXES if axis != "torch"},
            wanted=tuple(self.wanted.places),
            wanted_apt=tuple(self.wanted_apt.places),
            wanted_names=self.names,
            as_of=self.as_of,
        )
        built = tuple(each.planned for each in self.extensions if not each.why_not)
        needed, optional = (
            tuple(each.start for each in self.project.entry_points if each.is_optional == kind)
            for kind in (False, True)
        )
        return Inferred(combination, self.candidate.archs, built, needed, optional, self.checkout.folder)

    @property
    def findings(self) -> list[Finding]:
        unbuilt = [each.why_not for each in self.extensions if each.why_not]
        for name in sorted(self.compiled_on_first_use):
            message = f"{name} compiles its CUDA code on first use, so that code is neither built nor tested."
            unbuilt.append(Finding("extension-not-built", message, "To test it, give `--try` a command that uses it."))
        of_packages = [*self.wanted.findings, *self.wanted_apt.findings]
        return [*self.checkout.findings, *self.project.findings, *unbuilt, *of_packages]

    def reasons_for(self, axis: Axis) -> list[str]:
        """Where that version comes from, what was overruled, and why it moved."""
        chosen = self.project.chosen(axis)
        lines = [f"{chosen.file}:{chosen.line} says {chosen.spec}"] if chosen else []
        lines += [f"overruled: {each.file}:{each.line} says {each.spec}" for each in self.project.overruled(axis)]
        lines += [f"moved: {move.why}" for move in self.candidate.moved if move.axis == axis]
        if usual := self.chooser.of_its_time.get(axis):
            lines.append(
                f"not declared, so the nearest to the {usual.strip('=.*')} that was usual at the commit's date"
            )
        return lines or ["not declared"]

    def lines(self, with_findings: bool = True) -> list[str]:
        query, lines = self.candidate.solution.query, []
        for axis in () if self.named.has_own_versions else AXES:
            lines.append(f"{axis} {getattr(query, axis)}: {'; '.join(self.reasons_for(axis))}")
        for each in self.extensions:
            if not each.why_not:
                lines.append(f"extension {each.name}: {each.found.kind}, {each.found.path or each.found.requirement}")
        for entry in self.project.entry_points:
            place = f" ({entry.file}:{entry.line})" if entry.file else ""
            lines.append(f"{'optional ' if entry.is_optional else ''}entry point: {entry.start}{place}")
        lines += [f"{each.cause}: {each.message} {each.fix}" for each in self.findings if with_findings]
        return list(map(printable, lines))

    def as_json(self) -> dict[str, Any]:
        described = replace(self.project, findings=tuple(self.findings)).as_json()
        moved = [vars(move) for move in self.candidate.moved if not self.named.has_own_versions]
        place = {"folder": str(self.checkout.folder), "commit": self.checkout.commit}
        return {**without_logins(described), "moved": moved, **place}


def _with_wheels_for(candidate: Candidate, packages: Sequence[Package]) -> tuple[list[Package], list[Finding]]:
    """spconv-cu113 becomes spconv-cu126 where CUDA has moved, and so do its relatives."""
    others, renamed, findings, cuda = [], dict[str, Package](), [], candidate.combination.cuda
    for package in packages:
        facts = cuda_packages().get(name := cuda_name(package.name) or "")
        if not (facts and facts.wheel_names):
            others.append(package)
        elif name not in renamed:
            built_for, wheel = facts.wheel_for(cuda)
            renamed[name] = replace(package, name=wheel, url=None)
            if major(built_for) != major(cuda):
                message = f"{name} has no wheel for CUDA {major(cuda)}, so {wheel} is taken, which may not load."
                findings.append(Finding("no-wheel-for-cuda", message, f"If it does not, add --cuda {built_for}."))
            if lacking := facts.lacks_code_for(name, candidate.archs):
                findings.append(Finding("no-wheel-for-gpu", lacking, "If it does not run there, use an older card."))
    return [*others, *renamed.values()], findings


def _listed(places: Mapping[str, str], read: Callable[[str], str]) -> Listed:
    listed = Listed({}, [])
    for text, place in places.items():
        try:
            normalized = read(text)
            if hide_logins(text) != text:
                raise InputError(f"{text} holds a token, which no matrix or image may.")
            listed.places[normalized] = place
        except InputError as error:
            message = printable(f"{place} names a package that is left out: {error}")
            listed.findings.append(Finding("package-left-out", message, "Install it in the image."))
    return listed


def with_extensions_from_git(plan: ProjectPlan, sources: Sources) -> ProjectPlan:
    """A requirement's name does not say whether it compiles CUDA code, but its repository does."""
    from_git = {each.name: each for each in plan.project.packages if each.git and not plan.named.has_own_extensions}
    archives = sources.wanted_from_git([each.requirement for each in from_git.values()], plan.as_of, {})

    def compiles_cuda(name: str) -> bool:
        setup = posixpath.normpath(f"{from_git[name].subdirectory or '.'}/setup.py")
        has_kernels = any(each.endswith(".cu") for each in file_names(archives[name]))
        return has_kernels and b"CUDAExtension(" in read_files(archives[name], setup.__eq__).get(setup, b"")

    return replace(plan, compiled_from_git=frozenset(filter(compiles_cuda, archives)))
