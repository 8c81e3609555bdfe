"""Which lock a build follows, and when a run writes one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from ...diagnose.verdict import named
from ...matrix.model import Combination
from ...records.artifacts import PREFIX, lock_kind
from ...records.model import BaseImage, Record
from ...records.status import Row
from ...util.files import SHIPPED
from ...workspace.folder import Workspace
from ...workspace.locks import Lock, asked_of, lock_from, lock_path, read_lock, write_lock
from ..attempt import StepFailed
from ..progress import Progress

Notice = Callable[[str], None]


def lock_to_follow(
    workspace: Workspace, combination: Combination, base: BaseImage | None, latest: str | None, notice: Notice
) -> Lock | None:
    """With no base, it looks for the lock of a prefix."""
    kind = base.kind if base else PREFIX
    own = read_lock(lock_path(workspace.images, combination.id, kind))
    lock = own or read_lock(lock_path(SHIPPED / "images", combination.id, kind))
    asked = asked_of(combination, base.image if base and kind == "custom" else None, workspace.facts)
    own_torch = lock.packages.get("pip", {}).get("torch", "") if lock else ""
    if lock and (lock.asked != asked or (latest and latest.partition("+")[0] != own_torch.partition("+")[0])):
        if own:
            notice("its lock is for other versions, so it is resolved afresh.")
        return None
    return lock


def blame_lock(error: StepFailed) -> StepFailed:
    """These versions resolved once, so an index that has dropped one says nothing of the combination."""
    if error.cause != "unresolvable":
        return error
    return StepFailed(named("lock-unresolvable", error.verdict.message, error.verdict.excerpt))


@dataclass(frozen=True)
class LockUpdater:
    workspace: Workspace
    upgrade: bool
    progress: Progress

    def update(self, build: Record, followed: Lock | None, rows: Sequence[Row]) -> None:
        path = lock_path(self.workspace.images, build.id, lock_kind(build))
        if self.upgrade and path.exists() and any(row.status in ("failed", "error") for row in rows):
            self.progress.notice(f"{build.id}: not everything passed, so its lock stays as it was.")
            return
        lock = lock_from(self.workspace, build, [row.record for row in rows if row.record], followed)
        if followed and followed.allows(lock.packages):
            lock = replace(lock, packages=followed.packages)
        elif followed:
            self.progress.notice(f"{build.id}: the image does not hold what its lock names, so the lock is rewritten.")
        if followed and lock.base_digest is None:  # A machine with no registry has nothing to say of it.
            lock = replace(lock, base=followed.base, base_digest=followed.base_digest)
        if lock != followed or not path.exists():
            write_lock(path, lock)
