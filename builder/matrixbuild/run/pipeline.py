"""The run, as a list of steps."""

from collections.abc import Sequence

from ..compat.resolve import BaseKind
from ..engine import leftovers
from ..engine.buildx import buildx_command
from ..errors import MachineError
from ..matrix.model import Combination
from ..records.model import PASSES, Record
from ..render.folders import write_folders
from .bases import choose_kinds
from .checker import Checker, Outcome
from .full import build_full
from .image import build_image, earlier_image
from .session import Session


def run_matrix(session: Session, combinations: Sequence[Combination]) -> Outcome:
    _prepare_engine(session)
    write_folders(session.renderer, combinations, session.workspace.images)
    kinds = {} if session.options.probe_only else choose_kinds(session, combinations)
    checker = Checker(session)
    checker.outcome.needs_host_network = not session.engine.has_bridge
    for combination in combinations:
        with session.turn_with(combination.id):
            _run_combination(session, checker, combination, kinds.get(combination.cuda))
    return checker.outcome


def _prepare_engine(session: Session) -> None:
    architecture = session.engine.architecture
    if not session.options.probe_only:
        buildx_command()
    if architecture != "x86_64" and not session.options.base_image:
        raise MachineError(f"The CUDA images need an x86_64 engine, and this one is {architecture}.")
    leftovers.remove_containers(session.engine, leftovers.orphaned_containers(session.engine))


def _run_combination(session: Session, checker: Checker, combination: Combination, kind: BaseKind | None) -> None:
    site = build_image(session, combination, kind) if kind else earlier_image(session, combination)
    rows = checker.check(site, {})
    if not session.options.full or isinstance(site, Record):
        return
    checks = session.workspace.checks
    passes = {
        row.check: row.record
        for row in rows
        if row.record and row.status in PASSES and checks[row.check].definition.build and not row.record.options
    }
    if passes:
        checker.check(build_full(session, site, list(passes.values())), passes)
    else:
        session.progress.notice(f"{combination.id}: no wheel passed, so there is no full image.")
