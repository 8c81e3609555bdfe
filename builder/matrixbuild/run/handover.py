"""`run --staging`: what a run takes from the staging repository, and what it leaves there."""

from collections.abc import Sequence

from ..engine.client import Image
from ..engine.leftovers import remove_image
from ..publish import images
from ..publish.staging import Staging, candidate_tag
from ..records.model import Gpu, Record
from ..records.status import Row
from .session import Session
from .site import Site


def fetch_candidate(session: Session, staging: Staging, build: Record, tag: str) -> Image | None:
    """Pulls the very image that a record tells of, if staging has it."""
    manifest = images.holding(staging.repository, candidate_tag(build), build.subject.content)
    if manifest is None:
        return None
    session.progress.detail(build.id, "build", "pulling the candidate")
    image = images.pull(session.engine, staging.repository, manifest.digest, build.subject.content)
    session.engine.tag(image, tag)
    # Left with two names, it would outlast `clean`.
    remove_image(session.engine, f"{staging.repository.address}@{manifest.digest}")
    return image


def hand_over(
    session: Session, staging: Staging, id: str, sites: Sequence[Site], rows: Sequence[Row], gpu: Gpu | None
) -> None:
    """The records go even if an image cannot, since a failure is a result."""
    session.progress.step(id, "stage")
    building = not session.options.probe_only
    try:
        for site in sites if building else ():  # One that failed too, so that it can be pulled and examined.
            image = session.engine.image(site.name)
            assert image
            images.push(session.engine, image, staging.repository, candidate_tag(site.record))
    finally:
        basis = next((row.basis for row in rows if row.basis), None)
        role = "build" if building else f"probe-{gpu.arch if gpu else 'none'}"
        kind = basis.base.kind if basis and basis.base else "none"
        staging.leave(id, f"{kind}.{role}", [row.record for row in rows if row.record and building])
    session.progress.outcome(id, "stage", "done")
