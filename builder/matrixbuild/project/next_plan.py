"""From the results of one attempt at a project to the plan for the next."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from email import message_from_bytes
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from packaging.requirements import InvalidRequirement, Requirement

from ..checks.known import cuda_name, cuda_packages
from ..matrix.model import START
from ..matrix.python_packages import python_packages
from ..matrix.values import PYTHON_NAME, read_requirement
from ..records.artifacts import wheel_path
from ..records.model import Problem, Record
from ..records.status import Row
from ..util.errors import InputError
from ..util.versions import series
from .model import Package
from .packages import package_for, provides
from .plan import ProjectPlan
from .planned_extensions import PlannedExtension
from .specs import agree, import_names, normal

# Other versions do not help against these. They may against any other failure to build, such as a missing download.
MACHINE_FAULTS = ("engine", "buildx-missing", "disk-full", "killed", "out-of-memory", "timeout", "permission-denied")
VERSION_ASSERTION = re.compile(r"""assert (\w+)\.__version__ == ['"](\d[\w.]*)['"]""")
USES_A_REMOVED_NAME = re.compile(r"cannot import name|module '[\w.]+' has no|No module named '\w+\.")
# With no network, pip names the package that `setup_requires` asks for. Only the first message has its version.
ASKED_FOR_BY_PIP = re.compile(r"satisfies the requirement (\S+)")
RETRIED_BY_PIP = re.compile(r"Retrying.*: /simple/([\w.-]+)/$", re.M)
LOADS_SOURCE = re.compile(rb"cpp_extension(\.| import .*\b)load")
MISSING_MODULE = re.compile(r"No module named '(\w+)")


class NextPlan(NamedTuple):
    plan: ProjectPlan
    why: str


def with_what_extensions_lack(plan: ProjectPlan, rows: Sequence[Row], images: Path) -> NextPlan | None:
    """What a package from git or PyPI needs is seen only once it is fetched and built."""
    records = [row.record for row in rows if row.record]
    built = {each.name: each for each in plan.extensions if not each.why_not}
    build_packages: list[tuple[str, str]] = []
    needs: list[tuple[str, str]] = []
    on_first_use: list[str] = []
    # An extension can have a row for the plain image and one for the full image.
    failures = {each.check: each for each in records if each.status == "failed" and each.check in built}
    for name, record in failures.items():
        extension = built[name]
        if (package := _asked_for_by_build(record)) and package not in extension.planned.pip:
            build_packages.append((name, package))
        elif other := _extension_with_missing_module(record, built, needs):
            needs.append((name, other))
        elif extension.found.package and extension.planned.cuda and _ships_only_cuda_source(record, images):
            on_first_use.append(name)
    added = _missing_requirements(plan, records, images)
    steps = [f"builds {name} with {package}" for name, package in (*build_packages, *needs)]
    steps += [f"adds {', '.join(each.name for each in added)}, which its extensions require"] if added else []
    steps += [f"takes {name} as a package that compiles on first use" for name in on_first_use]
    if not steps:
        return None
    following = replace(
        plan,
        compiled_on_first_use=plan.compiled_on_first_use | {*on_first_use},
        build_packages=(*plan.build_packages, *build_packages),
        needs=(*plan.needs, *needs),
        added=(*plan.added, *added),
    )
    return NextPlan(following, f"The next attempt {' and '.join(steps)}.")


def _asked_for_by_build(record: Record) -> str | None:
    if record.cause != "build-downloads":
        return None
    text = "\n".join([record.message or "", *record.excerpt])
    if asked := ASKED_FOR_BY_PIP.search(text) or RETRIED_BY_PIP.search(text):
        with suppress(InputError):
            return read_requirement(asked[1])
    return None


def _extension_with_missing_module(
    record: Record, built: Mapping[str, PlannedExtension], new_needs: Sequence[tuple[str, str]]
) -> str | None:
    def reaches(name: str, target: str) -> bool:
        needed = (*built[name].planned.needs, *(other for each, other in new_needs if each == name))
        return name == target or any(reaches(each, target) for each in needed)

    if not (missing := MISSING_MODULE.search(record.message or "")):
        return None
    for name, extension in built.items():
        has_module = any(each.partition(".")[0] == missing[1] for each in extension.found.modules)
        if has_module and not reaches(name, record.check) and not reaches(record.check, name):
            return name
    return None


def _ships_only_cuda_source(record: Record, images: Path) -> bool:
    """Such a package calls load() when it is used. A build that fell back to the CPU would have left a library."""
    if record.cause != "cpu-only-build" or not record.wheel:
        return False
    with suppress(OSError, BadZipFile), ZipFile(wheel_path(images, record.wheel)) as wheel:
        names = wheel.namelist()
        if any(each.endswith(".cu") for each in names) and not any(each.endswith(".so") for each in names):
            return any(LOADS_SOURCE.search(wheel.read(each)) for each in names if each.endswith(".py"))
    return False


def _missing_requirements(plan: ProjectPlan, records: Sequence[Record], images: Path) -> list[Package]:
    """What the extensions' wheels require and the project does not list.

    Adding them takes another build, so they are returned only if some import has failed.
    """
    problems = (each.message for record in records for entry in record.entry_points for each in entry.problems)
    failures = (record.message or "" for record in records if record.status == "failed")
    if plan.named.has_own_packages or not any(map(MISSING_MODULE.search, (*failures, *problems))):
        return []
    fetched = {each.name: package for each in plan.extensions if (package := each.found.package)}
    present = {each.name for each in (*plan.project.packages, *plan.added, *fetched.values())}
    present |= {name for record in records for name in record.packages.get("pip", {})}
    present.add("pybind11")  # Only builds use it, and adding it would compile every extension again.
    found = {}
    for record in records:
        for each in _wheel_requirements(record, images) if record.check in fetched else ():
            if (name := normal(each.name)) not in present and not cuda_name(name) and not each.url:
                owner = fetched[record.check]
                found[name] = Package(name, owner.file, owner.line, str(each.specifier), tuple(sorted(each.extras)))
    return list(found.values())


def _wheel_requirements(record: Record, images: Path) -> list[Requirement]:
    if not record.wheel:
        return []
    python = record.versions.get("python", "")
    environment = {"extra": "", "python_full_version": python, "python_version": series(python)}
    with suppress(OSError, BadZipFile, StopIteration, InvalidRequirement):
        with ZipFile(wheel_path(images, record.wheel)) as wheel:
            name = next(each for each in wheel.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", each))
            listed = map(Requirement, message_from_bytes(wheel.read(name)).get_all("Requires-Dist", []))
        return [each for each in listed if not each.marker or each.marker.evaluate(environment)]
    return []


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
