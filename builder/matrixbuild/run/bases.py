"""Chooses each combination's base, once and before any build, and gets it onto the engine."""

import re
from collections.abc import Sequence
from contextlib import suppress

from ..compat.resolve import BaseKind, base_for, debian_image
from ..engine import registry
from ..engine.bootstrap import bootstrap, root_reference
from ..engine.client import Image
from ..errors import MachineError
from ..locks.model import Lock
from ..matrix.model import Combination
from ..records.model import BaseImage
from ..retry import retrying
from .attempt import Attempt
from .session import Session


def choose_kinds(session: Session, combinations: Sequence[Combination]) -> dict[str, BaseKind]:
    """Maps each CUDA version to its kind of base. A user's own base image takes the nvidia Dockerfile."""
    cudas = dict.fromkeys(combination.cuda for combination in combinations)
    if session.options.base == "auto" and not session.options.base_image:
        return {cuda: _automatic_kind(session, cuda) for cuda in cudas}
    return dict.fromkeys(cudas, "portable" if session.options.base == "portable" else "nvidia")


def _automatic_kind(session: Session, cuda: str) -> BaseKind:
    image = base_for(cuda, "nvidia", session.workspace.facts).image
    found = _presence(session, image)
    if found == "present":
        return "nvidia"
    why = f"the tag {image} is gone" if found == "gone" else "no container registry can be reached"
    session.progress.notice(
        f"CUDA {cuda}: {why}, so the portable base is used. Its results say nothing about the nvidia base."
    )
    return "portable"


def _presence(session: Session, image: str) -> registry.Presence:
    network = session.options.network
    found = registry.presence(session.engine, network.mirrored(image))
    if found == "no-registry" and network.registry_mirror:
        raise MachineError("The registry mirror cannot be reached. Check --registry-mirror.", "network")
    return found


def debian_root(session: Session, release: str, attempt: Attempt) -> tuple[str, Image]:
    """Debian's own image where a registry has it, else a root that is bootstrapped here."""
    engine, network = session.engine, session.options.network
    reference, local = network.mirrored(debian_image(release)), root_reference(release)
    if not engine.image(reference) and (engine.image(local) or _presence(session, debian_image(release)) != "present"):
        reference = local
        # No two roots are alike, and a second would orphan the layers that were built on the first.
        with attempt.after(session.turns.among_runs(session.options.cache / f"{release}.lock", f"Debian {release}")):
            if not engine.image(local):
                attempt.detail(f"bootstrapping Debian {release}")
                retrying()(bootstrap, engine, release, network.variables(), session.secrets["ca"], attempt.write)
    return reference, registry.ensure(engine, reference)


def expected_base(session: Session, cuda: str, kind: BaseKind) -> BaseImage:
    if own := session.options.base_image:
        return BaseImage(kind="custom", image=session.scrub(own))
    return BaseImage(kind=kind, image=base_for(cuda, kind, session.workspace.facts).image)


def obtain_base(
    session: Session, cuda: str, kind: BaseKind, attempt: Attempt, lock: Lock | None
) -> tuple[str, BaseImage]:
    """The reference to build from, and what the record is to say of it."""
    base, expected = base_for(cuda, kind, session.workspace.facts), expected_base(session, cuda, kind)
    if expected.kind == "portable":
        reference, image = debian_root(session, base.distribution, attempt)
        if reference == root_reference(base.distribution):
            return reference, BaseImage(kind="portable", image=reference, content=image.content)
    else:
        reference = session.options.base_image or session.options.network.mirrored(base.image)
    if lock and lock.base_digest and lock.base == expected.image and expected.kind != "custom":
        reference = f"{reference.rpartition(':')[0]}@{lock.base_digest}"
    image = _pulled(session, reference, attempt)
    if expected.kind == "nvidia" and not _is_nvidias(image):
        session.progress.notice(f"{base.image} on this engine is not NVIDIA's, so it is recorded as a custom base.")
        expected = BaseImage(kind="custom", image=expected.image)
    digest = None if expected.kind == "custom" else _digest(image, reference)
    return reference, BaseImage(kind=expected.kind, image=expected.image, content=image.content, digest=digest)


def _pulled(session: Session, reference: str, attempt: Attempt) -> Image:
    image = session.engine.image(reference)
    # A tag moves, so an upgrade asks again. One that never came from a registry has nobody to ask.
    if image and not (session.options.upgrade and _came_from_registry(session, image, reference)):
        return image
    attempt.detail("pulling the base")
    return registry.pull(session.engine, reference)


def _came_from_registry(session: Session, image: Image, reference: str) -> bool:
    digest = _digest(image, reference)
    if not (digest and session.options.base_image and session.engine.has_containerd_store):
        return bool(digest)
    # That store gives a digest to the images that were built here too.
    with suppress(MachineError):
        if registry.ask(session.engine, f"{_repository(reference)}@{digest}") == "present":
            return True
    session.progress.notice("No registry confirms the --base-image, so the copy on this engine is used.")
    return False


def _repository(reference: str) -> str:
    return re.sub(r"(:[\w.-]+)?(@.*)?$", "", reference, count=1)


def _digest(image: Image, reference: str) -> str | None:
    repository = _repository(reference)
    return next((each.partition("@")[2] for each in image.digests if each.partition("@")[0] == repository), None)


def _is_nvidias(image: Image) -> bool:
    """Anything can be tagged nvidia/cuda. NVIDIA's own came from a registry and carry its label."""
    pulled = any("nvidia/cuda@" in digest for digest in image.digests)
    return pulled and image.labels.get("maintainer", "").startswith("NVIDIA CORPORATION")
