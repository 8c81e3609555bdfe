"""Chooses each combination's base, once and before any build, and gets it onto the engine."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from ...compat.facts import Facts
from ...compat.resolve import PORTABLE_RELEASE, BaseKind, base_for, debian_image
from ...engine.bootstrap import bootstrap, root_reference
from ...engine.protocol import Engine, Image, Presence
from ...matrix.model import Combination
from ...records.model import BaseImage
from ...records.scrub import Scrubber
from ...util.errors import MachineError
from ...util.retry import retrying
from ...workspace.locks import Lock
from ..attempt import Attempt
from ..options import Downloads
from ..progress import Progress
from ..scheduler import Mutexes


@dataclass(frozen=True)
class BaseChoice:
    kind: str = "auto"
    own_image: str | None = None
    upgrade: bool = False


@dataclass(frozen=True)
class Bases:
    choice: BaseChoice
    engine: Engine
    downloads: Downloads
    facts: Facts
    mutexes: Mutexes
    progress: Progress
    scrub: Scrubber

    def choose_kinds(self, combinations: Sequence[Combination]) -> dict[str, BaseKind]:
        """Maps each CUDA version to its kind of base. A user's own base image takes the nvidia Dockerfile."""
        cudas = dict.fromkeys(combination.cuda for combination in combinations)
        if self.choice.kind == "auto" and not self.choice.own_image:
            return {cuda: self._automatic_kind(cuda) for cuda in cudas}
        return dict.fromkeys(cudas, "portable" if self.choice.kind == "portable" else "nvidia")

    def expected(self, cuda: str, kind: BaseKind) -> BaseImage:
        if own := self.choice.own_image:
            return BaseImage(kind="custom", image=self.scrub(own))
        return BaseImage(kind=kind, image=base_for(cuda, kind, self.facts).image)

    def obtain(self, cuda: str, kind: BaseKind, lock: Lock | None, attempt: Attempt) -> tuple[str, BaseImage]:
        """The reference to build from, and what the record is to say of it."""
        base, expected = base_for(cuda, kind, self.facts), self.expected(cuda, kind)
        if expected.kind == "portable":
            reference, root = self.debian_root(base.distribution, attempt)
            if reference == root_reference(base.distribution):
                return reference, BaseImage(kind="portable", image=reference, content=root.content)
        else:
            reference = self.choice.own_image or self.downloads.network.mirrored(base.image)
        if lock and lock.base_digest and lock.base == expected.image and expected.kind != "custom":
            reference = f"{reference.rpartition(':')[0]}@{lock.base_digest}"
        image = self.engine.image(reference)
        # A tag moves, so an upgrade asks again. One that never came from a registry has nobody to ask.
        if image is None or (self.choice.upgrade and self._came_from_registry(image, reference)):
            image = self._pull(reference, attempt)
        if expected.kind == "nvidia" and not self._is_nvidias(image, reference):
            self.progress.notice(
                f"{base.image} on this engine is not NVIDIA's, or no registry confirms its digest. "
                f"It is recorded as a custom base."
            )
            expected = BaseImage(kind="custom", image=expected.image)
        digest = None if expected.kind == "custom" else _digest(image, reference)
        return reference, BaseImage(kind=expected.kind, image=expected.image, content=image.content, digest=digest)

    def tools_image(self, attempt: Attempt) -> str:
        """The image in which uv and micromamba are fetched. With the user's own base, it needs no registry."""
        if not self.choice.own_image:
            return self.debian_root(PORTABLE_RELEASE, attempt)[0]
        debian = self.downloads.network.mirrored(debian_image(PORTABLE_RELEASE)), root_reference(PORTABLE_RELEASE)
        return next(filter(self.engine.image, debian), self.choice.own_image)

    def debian_root(self, release: str, attempt: Attempt) -> tuple[str, Image]:
        """Debian's own image where a registry has it, else a root that is bootstrapped here."""
        reference, local = self.downloads.network.mirrored(debian_image(release)), root_reference(release)
        is_local = not self.engine.image(reference) and (
            self.engine.image(local) or self._presence(debian_image(release)) != "present"
        )
        if is_local:
            reference = local
            self._bootstrap(release, attempt)
        return reference, self.engine.image(reference) or self._pull(reference, attempt)

    def _bootstrap(self, release: str, attempt: Attempt) -> None:
        downloads = self.downloads
        # No two roots are alike, and a second would orphan the layers that were built on the first.
        with attempt.after(self.mutexes.among_runs(downloads.cache / f"{release}.lock", f"Debian {release}")):
            if not self.engine.image(root_reference(release)):
                attempt.prepare(f"bootstrapping Debian {release}")
                retrying()(bootstrap, self.engine, release, downloads.network.variables(), downloads.ca, attempt.write)

    def _pull(self, reference: str, attempt: Attempt) -> Image:
        attempt.prepare("pulling the base")
        return self.engine.pull(reference)

    def _automatic_kind(self, cuda: str) -> BaseKind:
        image = base_for(cuda, "nvidia", self.facts).image
        found = self._presence(image)
        if found == "present":
            return "nvidia"
        why = f"the tag {image} is gone" if found == "gone" else "no container registry can be reached"
        self.progress.notice(
            f"CUDA {cuda}: {why}, so the portable base is used. Its results say nothing about the nvidia base."
        )
        return "portable"

    def _presence(self, image: str) -> Presence:
        network = self.downloads.network
        reference = network.mirrored(image)
        found = "present" if self.engine.image(reference) else retrying()(self.engine.presence, reference)
        if found == "no-registry" and network.registry_mirror:
            raise MachineError("The registry mirror cannot be reached. Check --registry-mirror.", "network")
        return found

    def _came_from_registry(self, image: Image, reference: str) -> bool:
        if not _digest(image, reference):
            return False
        if not self.choice.own_image or self._is_digest_a_registrys(image, reference):
            return True
        self.progress.notice("No registry confirms the --base-image, so the copy on this engine is used.")
        return False

    def _is_nvidias(self, image: Image, reference: str) -> bool:
        """Anything can be tagged nvidia/cuda, and an image built on NVIDIA's inherits its label."""
        has_digest = any("nvidia/cuda@" in digest for digest in image.digests)
        has_label = image.labels.get("maintainer", "").startswith("NVIDIA CORPORATION")
        is_locked = "@" in reference  # An earlier run confirmed that digest.
        return has_digest and has_label and (is_locked or self._is_digest_a_registrys(image, reference))

    def _is_digest_a_registrys(self, image: Image, reference: str) -> bool:
        """Podman and the containerd store also give a digest to an image that was built here."""
        if not self.engine.traits.digests_local_images:
            return True
        with suppress(MachineError):
            return self.engine.presence(f"{_repository(reference)}@{_digest(image, reference)}") == "present"
        return False


def _repository(reference: str) -> str:
    return re.sub(r"(:[\w.-]+)?(@.*)?$", "", reference, count=1)


def _digest(image: Image, reference: str) -> str | None:
    repository = _repository(reference)
    return next((each.partition("@")[2] for each in image.digests if each.partition("@")[0] == repository), None)
