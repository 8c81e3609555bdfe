"""What a command is about: a folder, perhaps a project, and some of the matrix's combinations and checks."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..checks.graph import with_prerequisites
from ..compat.constraints import VersionOptions, read_constraints
from ..compat.plan import Planned, plan, with_torchvision
from ..compat.resolve import BaseKind
from ..matrix.model import Combination, Matrix, NamedProject
from ..matrix.select import read_shard, select, shards
from ..matrix.values import one_of
from ..records.status import group
from ..util.errors import InputError, MatrixbuildError
from ..util.messages import tell
from ..util.network import Network
from ..util.versions import read_archs
from ..workspace.folder import Workspace

if TYPE_CHECKING:
    from ..project.plan import ProjectPlan


@dataclass(frozen=True)
class Files:
    file: Path | None = None
    facts: Path | None = None

    def workspace(self) -> Workspace:
        """Neither the matrix nor its project is read yet."""
        return Workspace.find(self.file, self.facts)


@dataclass(frozen=True)
class Scope:
    files: Files = field(default_factory=Files)
    project: str | None = None
    ref: str | None = None
    entries: tuple[str, ...] = ()
    extras: tuple[str, ...] = ()
    pristine: bool = False
    versions: VersionOptions = field(default_factory=VersionOptions)
    requirements: Path | None = None
    only: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    shard: str | None = None
    checks: tuple[str, ...] = ()
    archs: tuple[str, ...] = ()
    default_archs: tuple[str, ...] = ()
    base: str = "auto"
    base_image: str | None = None
    prefix: Path | None = None
    network: Network = field(default_factory=Network)


@dataclass(frozen=True)
class Selection:
    workspace: Workspace
    matrix: Matrix
    planned: list[Planned]
    is_shard: bool = False

    @property
    def checks(self) -> list[str]:
        """All that would run, in order: those asked for, what they need, and what follows them on a GPU."""
        workspace = self.workspace
        are_templates = not any(map(workspace.is_extension, self.matrix.checks))
        known = workspace.template_checks if are_templates else workspace.checks
        leaders = [check.name for check in with_prerequisites(self.matrix.checks, known)]
        return [name for name, check in known.items() if (check.leader or check).name in leaders]

    def by_archs(self, combinations: Sequence[Combination]) -> dict[tuple[str, ...], list[Combination]]:
        """Entries may have their own, and one card can mean 8.9 to a new nvcc and 8.6 to an old one."""
        archs = {each.combination: each.archs for each in self.planned}
        return group(combinations, archs.__getitem__)

    def buildable(self, try_anyway: bool = False) -> list[Combination]:
        """Also tells the user what is left out, and what lies beyond the facts."""
        wanted = [each for each in self.planned if not each.excluded_by_matrix]
        if not wanted and not self.is_shard:
            raise InputError("The matrix excludes every combination that was selected.")
        for each in wanted:
            shown = "incompatible" if each.excluded else "unknown"
            lead = "warning" if try_anyway or not each.excluded else "excluded"
            tell(*(f"{lead}: {each.combination.id}: {r.message} {r.fix}" for r in each.reasons if r.verdict == shown))
        combinations = [each.combination for each in wanted if try_anyway or not each.excluded]
        if not combinations and not self.is_shard:
            raise MatrixbuildError(
                "The rules predict that none of these can work. --try-anyway builds them regardless."
            )
        return combinations


def find_workspace(scope: Scope) -> Workspace:
    """With --project in place of the matrix file, if it is given."""
    workspace = scope.files.workspace()
    if scope.prefix:
        from .prefix import host_glibc

        workspace = replace(workspace, prefix_glibc=host_glibc())
    if scope.project is None:
        if scope.ref:
            raise InputError("--ref goes only with --project.")
        return workspace
    if scope.files.file or scope.requirements:
        raise InputError("--project cannot go with -f or --requirements. In a matrix, write `project:`.")
    return workspace.with_project(NamedProject(scope.project, scope.ref or None))


def plan_named_project(workspace: Workspace, scope: Scope, keep_clone: bool = True) -> "ProjectPlan | None":
    if not (named := workspace.named_project):
        if scope.entries or scope.extras:
            raise InputError("--entry and --extra go only with a project.")
        return None
    workspace.document.raise_problems()
    from .projects import plan_project  # Slow to import, and most matrices name no project.

    return plan_project(named, workspace, scope, keep_clone)


def with_plan(workspace: Workspace, project: "ProjectPlan | None") -> Workspace:
    return replace(workspace, inferred=project.inferred) if project else workspace


def open_workspace(scope: Scope, last_project: bool = False) -> Workspace:
    """Its matrix is complete: a project is read if the file leaves something to it.

    With `last_project`, a folder that has no matrix file goes by the project that was last run in it.
    """
    workspace = find_workspace(scope)
    if last_project:
        workspace = workspace.with_last_project()
    if workspace.named_project and workspace.named_project.must_be_read:
        return with_plan(workspace, plan_named_project(workspace, scope))
    return workspace


def read_checks(workspace: Workspace, names: Sequence[str]) -> tuple[str, ...]:
    split = [name.strip() for each in names for name in each.split(",")]
    with suppress(InputError):  # Only an extension's name needs the matrix to be read.
        return tuple(map(one_of("check", workspace.template_checks), split))
    return tuple(one_of("check", workspace.checks)(as_spelled_in(workspace.checks, name)) for name in split)


def as_spelled_in(known: Collection[str], name: str) -> str:
    """People write a package as it is installed or as it is imported: flash-attn, or flash_attn."""
    return hyphenated if name not in known and (hyphenated := name.replace("_", "-")) in known else name


def read_all_archs(texts: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(arch for text in texts for arch in read_archs(text)))


def for_this_machine(versions: VersionOptions) -> VersionOptions:
    """With the GPUs and the driver that are here, if there are any."""
    from ..doctor.machine import local_gpus

    if not (local := local_gpus()[0]):
        return versions
    driver = versions.driver or local[0].driver
    tell(f"For this machine: {', '.join(each.name for each in local)}, driver {driver}.")
    return replace(versions, gpu=tuple(each.arch or each.name for each in local), driver=driver)


def narrow(workspace: Workspace, combinations: Sequence[Combination], scope: Scope) -> list[Combination]:
    if not scope.only and not scope.skip:
        return list(combinations)
    chosen = select(with_torchvision(combinations, workspace.knowledge), scope.only, scope.skip)
    ids = {combination.id for combination in chosen}
    return [combination for combination in combinations if combination.id in ids]


def select_from(workspace: Workspace, scope: Scope) -> Selection:
    checks, archs = read_checks(workspace, scope.checks), read_all_archs(scope.archs)
    machine = read_constraints(scope.versions.with_software({}), (), (), workspace.facts).fixed
    is_one_off = (scope.versions.software or scope.requirements) and scope.project is None
    matrix = _one_off(workspace, scope, archs, checks) if is_one_off else workspace.matrix
    matrix = replace(matrix, checks=checks or matrix.checks)
    if archs or machine.gpu:
        matrix = replace(matrix, archs=archs, entry_archs={})
    else:
        matrix = replace(matrix, archs=matrix.archs or read_all_archs(scope.default_archs))
    kind: BaseKind = "portable" if scope.base == "portable" else "nvidia"
    planned = plan(matrix, narrow(workspace, matrix.combinations, scope), workspace.knowledge, kind, machine)
    if scope.prefix:
        from .prefix import planned_for_prefix

        planned = [planned_for_prefix(each, workspace, machine) for each in planned]
    if not scope.shard:
        return Selection(workspace, matrix, planned)
    index, count = read_shard(scope.shard)
    return Selection(workspace, matrix, in_shards(planned, count)[index - 1], is_shard=True)


def _one_off(workspace: Workspace, scope: Scope, archs: tuple[str, ...], checks: tuple[str, ...]) -> Matrix:
    from ..compat.one_off import one_off

    if scope.only or scope.skip:
        raise InputError("Version options describe a single combination, so --only and --skip do not apply.")
    predictable = tuple(check for check in checks if not workspace.is_extension(check))
    combination, notes = one_off(
        scope.versions, scope.requirements, archs, predictable, workspace.knowledge, bool(scope.base_image)
    )
    tell(*notes)
    return Matrix((combination,))


def warn_of_idle_extensions(chosen: Selection, scope: Scope) -> None:
    for each in () if scope.checks else chosen.matrix.extensions:
        if each.name not in chosen.checks:
            tell(
                f"warning: the extension {each.name} is not built, because `checks` does not name it. "
                f"Add it there, or give --check {each.name}."
            )


def in_shards(planned: Sequence[Planned], count: int) -> list[list[Planned]]:
    """What the rules exclude keeps its place, so that newer facts or records move nothing between shards."""
    wanted = {each.combination: each for each in planned if not each.excluded_by_matrix}
    return [[wanted[each] for each in shard] for shard in shards(list(wanted), count)]
