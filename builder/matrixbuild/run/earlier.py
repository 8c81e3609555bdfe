"""Finds the image of an earlier build."""

from dataclasses import replace

from ..checks.catalogue import BUILD
from ..compat.resolve import BaseKind
from ..engine.container import Container
from ..errors import MachineError
from ..locks.derive import lock_from, locked_packages
from ..locks.model import Lock
from ..matrix.model import Combination
from ..records.model import Keys, Record
from ..records.tags import tag_of
from .attempt import Attempt
from .bases import expected_base
from .handover import fetch_candidate
from .session import Session
from .site import Site


def earlier_image(session: Session, combination: Combination) -> Site | Record:
    """The image of the last build, for a run that may build nothing."""
    wanted = "custom" if session.options.base_image else session.options.base

    def is_its_build(record: Record) -> bool:
        on_that_base = record.base is not None and wanted in ("auto", record.base.kind)
        return (record.id, record.phase, record.options) == (combination.id, "build", {}) and on_that_base

    record = session.newest(is_its_build)
    if record and record.status == "failed":
        return record
    kind: BaseKind = "portable" if (record.base.kind if record and record.base else wanted) == "portable" else "nvidia"
    base = record.base if record else expected_base(session, combination.cuda, kind)
    attempt = Attempt(session, "build", BUILD, "build", combination=combination, base=base, keys=Keys())
    if record is None:
        why = "No record tells of its build"
    elif record.keys.recipe != session.renderer.image(combination, kind).key:
        why = "Its Dockerfile has changed since it was built"
    else:
        try:
            site = recorded_site(session, record)
        except MachineError as error:
            return attempt.fail(error)
        if site:  # The checks get the very packages that they had on the builder.
            return replace(site, lock=lock_from(session.workspace, attempt.reuse(record), session.history))
        why = f"The {tag_of(record)} that was built is not on this engine" + " or in staging" * bool(session.staging)
    return attempt.fail(MachineError(f"{why}, and --probe-only builds nothing.", "image-missing"))


def recorded_site(session: Session, build: Record) -> Site | None:
    """The very image that a record tells of, if its tag still names it."""
    image = session.engine.image(tag_of(build))
    if session.staging and session.options.probe_only and not (image and image.content == build.subject.content):
        image = fetch_candidate(session, session.staging, build, tag_of(build))
    is_it = image and image.content == build.subject.content
    return Site(tag_of(build), Container(session.engine, image.id), build) if image and is_it else None


def reusable_image(session: Session, attempt: Attempt, request: str, lock: Lock | None = None) -> Site | None:
    configuration = attempt.configuration
    record = session.newest(lambda each: each.phase == "build" and each.configuration == configuration)
    wanted = record and record.keys.request == request and session.may_reuse(record)
    as_locked = record and (lock is None or lock.allows(locked_packages(record)))
    site = recorded_site(session, record) if record and wanted and as_locked else None
    if site:
        attempt.reuse(site.record)
    return site
