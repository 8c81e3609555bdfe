"""The run, as a list of steps."""

from collections.abc import Sequence

from ..compat.resolve import BaseKind
from ..engine import leftovers
from ..engine.buildx import buildx_command
from ..errors import MachineError
from ..matrix.model import Combination
from ..records.model import PASSES, Record
from ..records.status import Row
from ..render.folders import write_folders
from .bases import choose_kinds
from .checker import Checker, Outcome
from .full import build_full
from .handover import hand_over
from .image import build_image, earlier_image
from .locking import update_lock
from .session import Session
from .site import Site


def run_matrix(session: Session, combinations: Sequence[Combination]) -> Outcome:
    _prepare_engine(session)
    if session.staging:
        session.staging.repository.require_write_access()  # Now, not after an hour of compiling.
        session.staging.collect([each.id for each in combinations], with_wheels=session.options.probe_only)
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
    plain = build_image(session, combination, kind) if kind else earlier_image(session, combination)
    sites, rows = [plain], checker.check(plain, {})
    if isinstance(plain, Site) and not session.options.probe_only:
        update_lock(session, plain.record, plain.lock, rows)
    if isinstance(plain, Site) and session.options.full:
        if passes := _passes_with_wheels(session, rows):
            sites.append(build_full(session, plain, list(passes.values())))
            rows = rows + checker.check(sites[-1], passes)
        else:
            session.progress.notice(f"{combination.id}: no wheel passed, so there is no full image.")
    if session.staging:
        built = [site for site in sites if isinstance(site, Site)]
        try:
            hand_over(session, session.staging, combination.id, built, rows, checker.outcome.gpu)
        except MachineError as error:
            session.progress.notice(f"{combination.id} was not staged: {error}")
            checker.outcome.machine_fault = True


def _passes_with_wheels(session: Session, rows: Sequence[Row]) -> dict[str, Record]:
    passes = (row.record for row in rows if row.record and row.status in PASSES and not row.record.options)
    return {each.check: each for each in passes if session.workspace.checks[each.check].definition.build}
