"""The build phase: makes an image, or finds that it is already there, and measures what is in it."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from ..checks.catalogue import BUILD
from ..checks.index import newest_torch
from ..compat.resolve import PORTABLE_RELEASE, BaseKind, torch_build
from ..engine import buildx
from ..engine.client import Image
from ..engine.container import Container
from ..engine.task import Exit
from ..errors import MachineError
from ..files import digest
from ..matrix.model import Combination
from ..records.model import Keys, Record, Subject
from ..resources import GB
from ..retry import retrying
from ..versions import LATEST
from .attempt import Attempt, StepFailed
from .bases import debian_root, expected_base, obtain_base
from .session import Session
from .site import Site, measure

REPOSITORIES = {"nvidia": "matrixbuild", "portable": "matrixbuild-portable", "custom": "matrixbuild-custom"}


def build_image(session: Session, combination: Combination, kind: BaseKind) -> Site | Record:
    """Returns the record alone if there is no image."""
    context = session.renderer.image(combination, kind)
    base, keys = expected_base(session, combination.cuda, kind), Keys(recipe=context.key)
    attempt = Attempt(session, "build", BUILD, "build", combination=combination, base=base, keys=keys)
    try:
        reference, base = obtain_base(session, combination.cuda, kind, attempt)
        attempt.fields["base"] = base
        latest = _latest_torch(session, combination)
        request = digest([context.key, base.content, latest])
        tag = f"{REPOSITORIES[base.kind]}:{combination.id}"
        if found := reusable_image(session, attempt, request):
            return found
        arguments = {"BASE_IMAGE": reference, "TOOLS_IMAGE": debian_root(session, PORTABLE_RELEASE, attempt)[0]}
        dockerfile = session.workspace.images / combination.id / context.dockerfile
        return build_and_measure(session, attempt, dockerfile, tag, arguments | latest, request)
    except (MachineError, StepFailed) as error:
        return attempt.fail(error)


def _latest_torch(session: Session, combination: Combination) -> dict[str, str]:
    torch = torch_build(combination, session.workspace.facts)
    if torch.version != LATEST or torch.source == "conda-forge":
        return {}
    variant = torch.variant if torch.source == "pytorch" else None
    newest = newest_torch(combination.python, variant, session.options.network, session.secrets["ca"])
    return {"LATEST_TORCH": newest} if newest else {}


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
    elif site := recorded_site(session, record):
        attempt.reuse(record)
        return site
    else:
        why = f"The {tag_of(record)} that was built is not on this engine"
    return attempt.fail(MachineError(f"{why}, and --probe-only builds nothing.", "image-missing"))


def tag_of(build: Record) -> str:
    assert build.base
    return f"{REPOSITORIES[build.base.kind]}:{build.id}" + "-full" * bool(build.options.get("full"))


def recorded_site(session: Session, build: Record) -> Site | None:
    """The very image that a record tells of, if its tag still names it."""
    image = session.engine.image(tag_of(build))
    is_it = image and image.content == build.subject.content
    return Site(tag_of(build), Container(session.engine, image.id), build) if image and is_it else None


def reusable_image(session: Session, attempt: Attempt, request: str) -> Site | None:
    configuration = attempt.configuration
    record = session.newest(lambda each: each.phase == "build" and each.configuration == configuration)
    wanted = record and record.keys.request == request and (session.options.probe_only or session.may_reuse(record))
    site = recorded_site(session, record) if record and wanted else None
    if site:
        attempt.reuse(site.record)
    return site


def build_with_buildx(
    session: Session, attempt: Attempt, dockerfile: Path, tag: str, arguments: Mapping[str, str]
) -> Image:
    def build() -> None:
        code = buildx.build(
            dockerfile, tag, arguments, session.secrets, attempt.write, host_network=session.host_network
        )
        attempt.require_success(Exit(code), downloads=True)

    retrying()(build)
    image = session.engine.image(tag)
    if image is None:
        raise MachineError(f"buildx did not leave {tag} on this engine. Use the engine's own builder.")
    return image


def build_and_measure(
    session: Session, attempt: Attempt, dockerfile: Path, tag: str, arguments: Mapping[str, str], request: str
) -> Site:
    _require_disk(session)
    image = build_with_buildx(session, attempt, dockerfile, tag, arguments)
    place = Container(session.engine, image.id)
    measured = measure(session, place, attempt)
    versions, packages = measured["versions"], measured["packages"]
    attempt.add_keys(request=request, image=digest([request, packages]), compiler_inputs=measured["compiler_inputs"])
    record = attempt.finish("built", subject=Subject(content=image.content), versions=versions, packages=packages)
    return Site(tag, place, record)


def _require_disk(session: Session) -> None:
    free = session.engine.free_bytes()
    if free is None:
        free = shutil.disk_usage(session.workspace.images).free
    if free < session.options.min_disk_gb * GB:
        raise MachineError(
            f"Only {free / GB:.0f} GB of disk is free, and a build may need {session.options.min_disk_gb:g}. "
            f"Free some, or lower --min-disk.",
            "disk-full",
        )
