"""The full image: the checked one, with the checked wheels installed."""

import shutil
from collections.abc import Sequence
from dataclasses import replace

from ..checks.catalogue import BUILD
from ..errors import MachineError
from ..files import digest
from ..records.model import Keys, Record, Wheel
from ..records.wheels import wheel_path
from .attempt import Attempt, StepFailed
from .earlier import recorded_site, reusable_image
from .image import build_and_measure
from .session import Session
from .site import Site


def build_full(session: Session, built: Site, passes: Sequence[Record]) -> Site | Record:
    """`passes` are the probes whose wheels go in, with the very packages that they were probed with."""
    wheels = [record.wheel for record in passes if record.wheel]
    packages = {name: version for record in passes for name, version in record.packages.get("check", {}).items()}
    apt = sorted({name for record in passes for name in session.workspace.checks[record.check].definition.apt})
    context = session.renderer.full([f"{name}=={version}" for name, version in sorted(packages.items())], apt)
    request = digest([context.key, built.content, [wheel.sha256 for wheel in wheels]])
    plain, tag = built.record, f"{built.name}-full"
    attempt = Attempt(
        session,
        "build the full image",
        BUILD,
        "build",
        combination=plain.combination,
        base=plain.base,
        options={"full": True},
        keys=Keys(recipe=plain.keys.recipe, parent=built.content),
    )
    try:
        if session.options.probe_only:
            return replace(_earlier_full(session, attempt, built, wheels), lock=built.lock)
        if found := reusable_image(session, attempt, request):
            return replace(found, lock=built.lock)
        with session.work_folder() as folder:
            context.write(folder)
            (folder / "wheels").mkdir()
            for wheel in wheels:
                shutil.copy(wheel_path(session.workspace.images, wheel), folder / "wheels")
            arguments = {"BASE_IMAGE": built.name}
            full = build_and_measure(session, attempt, folder / context.dockerfile, tag, arguments, request)
            return replace(full, lock=built.lock)
    except (MachineError, StepFailed) as error:
        return attempt.fail(error)


def _earlier_full(session: Session, attempt: Attempt, plain: Site, wheels: Sequence[Wheel]) -> Site:
    """The builder's, which may hold more wheels than are being probed here."""
    build = session.newest(lambda each: each.phase == "build" and each.keys.parent == plain.content)
    held = {each.wheel for each in session.history if build and each.subject == build.subject}
    if build and held >= set(wheels) and (site := recorded_site(session, build)):
        attempt.reuse(build)
        return site
    raise MachineError("No full image with these wheels is at hand, and --probe-only builds nothing.", "image-missing")
