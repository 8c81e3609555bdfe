"""Whether the records allow an image to be released, and at which level."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..matrix.model import START
from ..records.artifacts import name_of
from ..records.history import History
from ..records.model import PASSES, Record
from ..records.status import Row, derive_rows, group
from ..workspace.folder import Workspace

Level = Literal["verified", "compiled"]


@dataclass(frozen=True)
class Candidate:
    build: Record
    level: Level
    verdicts: list[Record]  # Every current verdict on this very image, asked for or not.


@dataclass(frozen=True)
class Refusal:
    id: str
    reason: str


def newest_builds(records: Sequence[Record]) -> list[tuple[Record, Record | None]]:
    """For each base of one combination: its last build, and the full image that was made from it."""
    builds = [each for each in records if each.phase == "build" and each.base and each.status != "error"]
    newest = [own[-1] for own in group(builds, lambda each: each.configuration).values()]
    fulls = {each.keys.parent: each for each in newest if each.options and each.keys.parent}
    return [(each, fulls.get(each.subject.content or "")) for each in newest if not each.options]


def failed_images(history: History, checks: Sequence[str]) -> set[str | None]:
    """The contents of those that now fail one of the checks."""
    # A released image may be of any age, so this takes all records of each combination that has ever failed.
    ids = {each.id for each in history.relevant() if each.status == "failed" and each.check in checks}
    return {content for id in ids for content in _failed_among(history.everything([id]), checks)}


def _failed_among(records: Sequence[Record], checks: Sequence[str]) -> set[str | None]:
    by_image = group((each for each in records if each.check in checks), lambda each: each.subject.content)
    return {
        content
        for content, own in by_image.items()
        if any(row.status == "failed" for row in derive_rows("", _patched(own), [], []))
    }


def _patched(records: Sequence[Record]) -> list[Record]:
    """Without what was compiled untouched, where that is not how the check now goes."""
    records = [each for each in records if not each.options.get("pristine")]
    last = {each.check: (bool(each.repairs), each.headers) for each in records if each.status != "error"}
    return [
        each for each in records if (bool(each.repairs), each.headers) == last.get(each.check, (False, each.headers))
    ]


def rows_in_image(workspace: Workspace, build: Record, records: Sequence[Record]) -> list[Row]:
    own = _patched([each for each in records if each.subject == build.subject and each.phase != "build"])
    rows = workspace.current_rows([], [build.combination], own)
    # What a GPU showed of an earlier wheel or probe must not hide that the current one has compiled.
    if outdated := {row.check for row in rows if row.stale and row.status in PASSES}:
        current = [each for each in own if each.check not in outdated or each.gpu is None]
        rows = workspace.current_rows([], [build.combination], current)
    return rows


def judge(workspace: Workspace, build: Record, records: Sequence[Record], accept: Level) -> Candidate | Refusal:
    name = name_of(build)
    if build.status != "built":
        return Refusal(name, f"its last build failed ({build.cause})")
    rows = rows_in_image(workspace, build, records)
    levels = []
    for check in workspace.matrix.checks:
        statuses = {row.status for row in rows if row.check == check and (not row.stale or row.status == "failed")}
        if "failed" in statuses:
            return Refusal(name, f"{check} failed")
        if (
            check == START
            and any(each.check == START and each.options.get("full") for each in records)
            and not statuses
        ):
            continue  # The project is started in the full image.
        if not statuses & {*PASSES, "unsupported"}:
            return Refusal(name, f"{check} has not passed in this image with its current inputs")
        if "unsupported" not in statuses:
            levels.append("verified" in statuses or workspace.checks[check].definition.gpu == "never")
            if accept == "verified" and not levels[-1]:
                return Refusal(name, f"{check} is compiled, not verified. --accept compiled publishes that level")
    if not levels:
        return Refusal(name, "no check applies to it")
    verdicts = [row.record for row in rows if row.record and not row.stale and row.status != "error"]
    return Candidate(build, "verified" if all(levels) else "compiled", verdicts)
