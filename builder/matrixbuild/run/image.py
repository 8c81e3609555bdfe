"""The build phase: makes an image, unless it is already there, and measures what is in it."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..checks.catalogue import BUILD
from ..checks.index import newest_torch
from ..compat.resolve import PORTABLE_RELEASE, BaseKind, torch_build
from ..diagnose.verdict import named
from ..engine import buildx
from ..engine.client import Image
from ..engine.container import Container
from ..engine.task import Exit
from ..errors import MachineError
from ..files import DRAFTS, digest, file_digest, files_under
from ..locks.derive import fresh_files, lockable, pin_files
from ..locks.model import Lock, lock_path
from ..matrix.model import Combination
from ..records.model import BaseImage, Keys, Record, Subject
from ..records.tags import REPOSITORIES
from ..render.context import DOCKERFILES, Pins
from ..resources import GB
from ..retry import retrying
from ..versions import LATEST
from .attempt import Attempt, StepFailed
from .bases import debian_root, expected_base, obtain_base
from .budget import ONE_STEP
from .earlier import reusable_image
from .locking import blame_lock, lock_to_follow
from .options import RunOptions
from .relatives import family_of, inherited_pins, remember_pins
from .session import Session
from .site import Site, measure


def build_image(session: Session, combination: Combination, kind: BaseKind) -> Site | Record:
    """Returns the record alone if there is no image."""
    recipe = session.renderer.image(combination, kind).key
    base, lock = expected_base(session, combination.cuda, kind), None
    attempt = Attempt(session, "build", BUILD, "build", combination=combination, base=base, keys=Keys(recipe=recipe))
    try:
        latest = _latest_torch(session, combination)
        lock = lock_to_follow(session, combination, base, latest.get("LATEST_TORCH"))
        reference, found_base = obtain_base(session, combination.cuda, kind, attempt, lock)
        if found_base.kind != base.kind:
            lock = lock_to_follow(session, combination, found_base, latest.get("LATEST_TORCH"))
        attempt.fields["base"] = found_base
        request = digest([recipe, found_base.content, latest, *_users_files(session, combination)])
        site = None if session.options.upgrade else reusable_image(session, attempt, request, lock)
        if site is None:
            tools = debian_root(session, PORTABLE_RELEASE, attempt)[0]
            arguments = {"BASE_IMAGE": reference, "TOOLS_IMAGE": tools, **latest}
            site = _build_recipe(session, attempt, kind, lock, arguments, request)
        return replace(site, lock=lock)
    except StepFailed as error:
        return attempt.fail(blame_lock(error) if lock else error)
    except MachineError as error:
        return attempt.fail(error)


def _build_recipe(
    session: Session, attempt: Attempt, kind: BaseKind, lock: Lock | None, arguments: Mapping[str, str], request: str
) -> Site:
    combination, base, options = attempt.fields["combination"], attempt.fields["base"], session.options
    own = Pins(fresh_files(session.token), True) if options.upgrade else Pins(pin_files(lock) if lock else {})
    family = family_of(session, combination, base.content, arguments.get("LATEST_TORCH"))
    tag = f"{REPOSITORIES[base.kind]}:{combination.id}"

    def build(inherited: Pins | None) -> Site:
        context = session.renderer.image(combination, kind, own.files, own.refresh, inherited)
        with session.work_folder() as folder:
            # With any file of the user's that their own templates copy in.
            users = session.workspace.images / combination.id
            shutil.copytree(users, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(DRAFTS))
            context.write(folder)
            dockerfile, flags = folder / context.dockerfile, _flags(options, combination, base)
            must_match = lock if inherited else None
            site = build_and_measure(session, attempt, dockerfile, tag, arguments, request, flags, must_match)
        remember_pins(session, family, combination.gcc, tag, inherited or own)
        return site

    with attempt.after(session.turns.in_this_run(("family", family))):
        if not options.upgrade and (inherited := inherited_pins(session, family, combination.gcc, own)):
            try:
                return build(inherited)
            except StepFailed as error:  # Under another image's pins, a failure is no verdict.
                if error.verdict.status == "error" and error.cause != "unknown":
                    raise
                attempt.write("matrixbuild: another image's layers did not serve, so this one gets its own.")
        return build(None)


def _flags(options: RunOptions, combination: Combination, base: BaseImage) -> list[str]:
    labels = {
        "description": f"CUDA {combination.cuda}, torch {combination.torch}, Python {combination.python} and GCC "
        f"{combination.gcc}, for compiling CUDA extensions",
        "version": combination.id,
        "base.name": base.image,
        "base.digest": base.digest,
    }
    flags = [f"--label=org.opencontainers.image.{name}={value}" for name, value in labels.items() if value]
    flags += [f"--builder={options.builder}"] * bool(options.builder)
    for flag, values in (("--cache-from", options.cache_from), ("--cache-to", options.cache_to)):
        flags += [f"{flag}={value.replace('{id}', combination.id)}" for value in values]
    return flags


def _users_files(session: Session, combination: Combination) -> list[tuple[str, str]]:
    """What lies in the build folder besides the generated files. The user's own templates may copy it in."""
    folder = session.workspace.images / combination.id
    generated = {folder / name for kind in DOCKERFILES for name in session.renderer.image(combination, kind).files}
    generated |= {lock_path(session.workspace.images, combination.id, kind) for kind in REPOSITORIES}
    own = (path for path in files_under(folder) if path not in generated and not path.match(DRAFTS))
    return [(str(path.relative_to(folder)), file_digest(path)) for path in own]


def _latest_torch(session: Session, combination: Combination) -> dict[str, str]:
    torch = torch_build(combination, session.workspace.facts)
    if torch.version != LATEST or torch.source == "conda-forge":
        return {}
    variant = torch.variant if torch.source == "pytorch" else None
    newest = newest_torch(combination.python, variant, session.options.network, session.secrets["ca"])
    return {"LATEST_TORCH": newest} if newest else {}


def build_with_buildx(
    session: Session,
    attempt: Attempt,
    dockerfile: Path,
    tag: str,
    arguments: Mapping[str, str],
    flags: Sequence[str] = (),
    min_disk_gb: float = 0,
) -> Image:
    def build() -> None:
        code = buildx.build(
            dockerfile, tag, arguments, session.secrets, attempt.write, host_network=session.host_network, flags=flags
        )
        if code and not session.engine.answers():
            raise MachineError("The container engine went away during the build.")
        if code and attempt.lines and attempt.lines[-1].endswith("failed to solve: not found"):
            raise MachineError("BuildKit lost part of the build, as it can while images are being removed.")
        attempt.require_success(Exit(code), downloads=True)

    # One at a time: builds share their first layers and their download cache, and each must see the disk's state.
    with attempt.after(session.turns.in_this_run("build"), session.budget.hold(ONE_STEP)):
        _require_disk(session, min_disk_gb)
        if before := session.engine.image(tag):  # The containerd store drops it with its tag, yet its wheels are good.
            session.replaced.add(before.content)
        retrying()(build)
    image = session.engine.image(tag)
    if image is None:
        raise MachineError(f"buildx did not leave {tag} on this engine. Use the engine's own builder.")
    return image


def build_and_measure(
    session: Session,
    attempt: Attempt,
    dockerfile: Path,
    tag: str,
    arguments: Mapping[str, str],
    request: str,
    flags: Sequence[str] = (),
    must_match: Lock | None = None,
) -> Site:
    image = build_with_buildx(session, attempt, dockerfile, tag, arguments, flags, session.options.min_disk_gb)
    place = Container(session.engine, image.id)
    measured = measure(session, place, attempt)
    versions, packages = measured["versions"], measured["packages"]
    if must_match and not must_match.allows(lockable(packages, versions.get("cudnn"))):
        raise StepFailed(named("unknown", "The image does not hold what its lock names."))
    attempt.add_keys(request=request, image=digest([request, packages]), compiler_inputs=measured["compiler_inputs"])
    record = attempt.finish("built", subject=Subject(content=image.content), versions=versions, packages=packages)
    return Site(tag, place, record)


def _require_disk(session: Session, needed_gb: float) -> None:
    free = session.engine.free_bytes()
    if free is None:
        free = shutil.disk_usage(session.workspace.images).free
    if free < needed_gb * GB:
        raise MachineError(
            f"Only {free / GB:.1f} GB of disk is free, and a build may need {needed_gb:g}. "
            f"Free some, or lower --min-disk.",
            "disk-full",
        )
