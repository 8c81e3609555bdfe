"""Plans a project: from what was read of it to the values of a matrix, and from a run's results to the next plan."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from ..checks.known import cuda_name, cuda_packages
from ..checks.sources import Sources, file_names, read_files
from ..compat.nearest import Candidate
from ..matrix.model import START, Inferred, NamedProject
from ..matrix.python_packages import python_packages
from ..matrix.values import PYTHON_NAME, AptPackage, read_requirement, read_value
from ..records.model import Problem
from ..records.status import Row
from ..util.errors import InputError, MatrixbuildError
from ..util.findings import Finding
from ..util.logins import hide_logins, printable, without_logins
from ..util.versions import major
from .checkout import Checkout
from .model import AXES, Axis, Extension, Package, Project
from .packages import package_for, provides
from .planned_extensions import PlannedExtension, plan_extensions
from .specs import agree, import_names
from .versions import Chooser

# Other versions do not help against these. They may against any other failure to build, such as a missing download.
MACHINE_FAULTS = ("engine", "buildx-missing", "disk-full", "killed", "out-of-memory", "timeout", "permission-denied")
VERSION_ASSERTION = re.compile(r"""assert (\w+)\.__version__ == ['"](\d[\w.]*)['"]""")
USES_A_REMOVED_NAME = re.compile(r"cannot import name|module '[\w.]+' has no|No module named '\w+\.")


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
        return plan_extensions(project, self.chooser.knowledge.checks, self.unpinned, self.repair, self.as_of)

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


class NextPlan(NamedTuple):
    plan: ProjectPlan
    why: str


def with_other_versions(plan: ProjectPlan, rows: Sequence[Row]) -> NextPlan | None:
    """The plan to try after a failed build or compile, if other versions may cure it."""
    if plan.named.has_own_versions:
        return None
    records = [row.record for row in rows if row.record and row.status in ("failed", "error") and row.check != START]
    pinned = {each.name for each in plan.extensions if each.is_pinned}
    # Far cheaper than another image, and a release that is as new as torch usually compiles.
    if stuck := {each.check for each in records if each.status == "failed" or each.cause == "source-missing"} & pinned:
        why = f"pin-relaxed: {', '.join(sorted(stuck))} did not pass at the project's version, so the newest is tried."
        return NextPlan(replace(plan, unpinned=plan.unpinned | stuck), why)
    for record in records:
        may_help = record.cause not in MACHINE_FAULTS if record.phase == "build" else record.status == "failed"
        if may_help and (candidate := plan.chooser.after(record, plan.tried)):
            why = f"{record.check}: {record.status} ({record.cause}), so {candidate.combination.id} is tried next."
            return NextPlan(replace(plan, tried=(*plan.tried, candidate)), why)
    return None


def with_mended_packages(plan: ProjectPlan, rows: Sequence[Row]) -> NextPlan | None:
    """The plan to try after a start that met a missing module or name, if packages can cure that."""
    starts = [row.record for row in rows if row.record and row.check == START]
    if plan.named.has_own_packages or not starts:
        return None
    listed = {each.name for each in (*plan.project.packages, *plan.added)}
    added: dict[str, Package] = {}
    names: dict[str, None] = {}
    ported: dict[str, Package] = {}
    installed = {
        name: version for row in rows if row.record for name, version in row.record.packages.get("pip", {}).items()
    }
    ported |= {each.name: each for each in _known_to_need_ports(plan, installed)}
    entries = (entry for start in starts for entry in start.entry_points if not entry.is_optional)
    for problem in (each for entry in entries for each in entry.problems):
        if dependency := _dependency_to_port(problem, plan, installed):
            ported[dependency.name] = dependency
            continue
        package = package_for(problem.module, plan.project.mentioned) if problem.module else None
        if (
            package
            and package.name not in listed
            and not cuda_name(package.name)
            and package.name not in problem.packages
        ):
            file, _, line = problem.place.rpartition(":")
            added[package.name] = package if package.file else replace(package, file=file, line=int(line or 0))
            names[import_names(package.name)[0]] = None
        elif problem.packages and re.fullmatch(PYTHON_NAME, problem.name):
            # A bare module would put its package into the later step, and undo the layers that hold it.
            names[problem.name if "." in problem.name else f"{problem.name}.__name__"] = None
    names = {name: None for name in names if name not in plan.names}
    steps = [f"adds {', '.join(added)}"] if added else []
    lacking = dict.fromkeys(
        name.partition("(")[0].removesuffix(".__name__")
        for name in names
        if name not in {import_names(each)[0] for each in added}
    )
    steps += [f"looks for releases that have {', '.join(lacking)}"] if lacking else []
    steps += [f"builds {each.requirement} from its source, with ports" for each in ported.values()]
    if not steps:
        return None
    mended = replace(plan, added=(*plan.added, *added.values()), names=(*plan.names, *names))
    return NextPlan(
        replace(mended, ported=(*plan.ported, *ported.values())), f"The next attempt {' and '.join(steps)}."
    )


def _known_to_need_ports(plan: ProjectPlan, installed: Mapping[str, str]) -> Iterator[Package]:
    """These import well enough, and then fail in the middle of a training run."""
    planned = {each.found.name for each in plan.extensions}
    for name, facts in cuda_packages().items() if plan.repair and not plan.named.has_own_extensions else ():
        version = installed.get(name)
        if version and facts.ported_releases and agree(f"=={version}", facts.ported_releases) and name not in planned:
            listed = next((each for each in plan.project.packages if each.name == name), Package(name, "", 0))
            yield Package(name, listed.file, listed.line, f"=={version}")


def with_extensions_from_git(plan: ProjectPlan, sources: Sources) -> ProjectPlan:
    """A requirement's name does not say whether it compiles CUDA code, but its repository does."""
    from_git = {each.name: each for each in plan.project.packages if each.git and not plan.named.has_own_extensions}
    archives = sources.wanted_from_git([each.requirement for each in from_git.values()], plan.as_of, {})

    def compiles_cuda(name: str) -> bool:
        setup = posixpath.normpath(f"{from_git[name].subdirectory or '.'}/setup.py")
        has_kernels = any(each.endswith(".cu") for each in file_names(archives[name]))
        return has_kernels and b"CUDAExtension(" in read_files(archives[name], setup.__eq__).get(setup, b"")

    return replace(plan, compiled_from_git=frozenset(filter(compiles_cuda, archives)))


def _dependency_to_port(problem: Problem, plan: ProjectPlan, installed: Mapping[str, str]) -> Package | None:
    """One that no other release can replace: the project insists on this one, or none that was tried imports."""
    # The image's build has already looked for a release that goes with its torch.
    blames_torch = re.search(r"'torch(vision)?[.']", problem.message)
    was_searched = blames_torch or {problem.name, f"{problem.name}.__name__"} & {*plan.names}
    if asserted := VERSION_ASSERTION.search(problem.message):
        name, version = next((each for each in installed if provides(each, asserted[1])), ""), asserted[2]
    elif problem.cause == "import-fails" and was_searched and USES_A_REMOVED_NAME.search(problem.message):
        name = "".join(problem.packages[:1])
        version = installed.get(name, "")
    else:
        return None
    facts, planned = python_packages()[name], {each.found.name for each in plan.extensions}
    is_compiled = facts.too_slow_to_build or facts.follows_torch or cuda_name(name) or name in ("torch", "torchvision")
    if not (name and version and plan.repair) or is_compiled or name in planned or plan.named.has_own_extensions:
        return None
    file, _, line = problem.place.rpartition(":")
    return Package(name, file, int(line) if line.isdigit() else 0, f"=={version}")
