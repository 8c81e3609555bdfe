"""Builds one image at a time, and measures what is in it."""

import re
import shutil
from dataclasses import dataclass, field

from msgspec import structs

from ...engine.download_cache import trim_downloads
from ...engine.protocol import BuildRequest, Engine, Image
from ...engine.task import Place
from ...util.errors import MachineError
from ...util.files import digest
from ...util.findings import Finding
from ...util.process import Exit
from ...util.resources import GB
from ...util.retry import retrying
from ..attempt import Attempt
from ..environment import MEASURE, Measurement, ask
from ..options import Downloads
from ..scheduler import ONE_STEP, Scheduler

_LOST = re.compile(r"failed to solve: not found$|^Error: .*(?:layer|image) not known")


class ImageMeasurement(Measurement):
    findings: list[Finding]


def measure(place: Place, scheduler: Scheduler, attempt: Attempt) -> ImageMeasurement:
    attempt.detail("measuring")
    exit, measured = ask(MEASURE, place, ImageMeasurement, scheduler, attempt.write)
    attempt.require_success(exit)
    assert measured
    return measured


def note_measurement(measured: ImageMeasurement, request: str | None, content: str, attempt: Attempt) -> None:
    """Fills in the record of a build."""
    draft = attempt.draft
    draft.subject = structs.replace(draft.subject, content=content)
    draft.versions, draft.packages, attempt.findings = measured.versions, measured.packages, measured.findings
    draft.add_keys(image=digest([request, draft.packages]), compiler_inputs=measured.compiler_inputs)


@dataclass(frozen=True)
class MeasuredImage:
    tag: str
    image: Image
    measured: ImageMeasurement


@dataclass(frozen=True)
class Builder:
    engine: Engine
    downloads: Downloads
    scheduler: Scheduler
    min_disk_gb: float
    max_downloads_gb: float
    # The contents of images whose tags this run has moved. The containerd store drops them, yet their wheels are good.
    replaced: set[str] = field(default_factory=set)

    def build(self, request: BuildRequest, attempt: Attempt, is_small: bool = False) -> Image:
        # One at a time: builds share their first layers and their download cache, and each must see the disk's state.
        with attempt.after(self.scheduler.mutexes.in_this_run("build"), self.scheduler.budget.hold(ONE_STEP)):
            if not is_small:
                self._require_disk()
            if before := self.engine.image(request.tag):
                self.replaced.add(before.content)
            retrying()(self._try, request, attempt)
            if not is_small:
                trim_downloads(self.engine, request.tag, self.max_downloads_gb * GB)
        image = self.engine.image(request.tag)
        if image is None:
            raise MachineError(f"The build did not leave {request.tag} on this engine. Use the engine's own builder.")
        return image

    def build_and_measure(self, request: BuildRequest, attempt: Attempt, is_small: bool = False) -> MeasuredImage:
        image = self.build(request, attempt, is_small)
        with attempt.after(self.scheduler.budget.hold(ONE_STEP)):
            return MeasuredImage(request.tag, image, measure(self.engine.place(image), self.scheduler, attempt))

    def has_made(self, content: str | None) -> bool:
        return content in self.replaced or content in self.engine.built_contents()

    def _try(self, request: BuildRequest, attempt: Attempt) -> None:
        host_network = self.downloads.share_host_network(self.engine)
        code = self.engine.build(request, self.downloads.secrets, host_network, attempt.write)
        if code and not self.engine.answers():
            raise MachineError("The container engine went away during the build.")
        if code and attempt.lines and _LOST.search(attempt.lines[-1]):
            raise MachineError("The engine lost part of the build, as it can while images are being removed.")
        attempt.require_success(Exit(code), downloads=True)

    def _require_disk(self) -> None:
        free = self.engine.free_bytes()
        if free is None:
            free = shutil.disk_usage(self.scheduler.workspace.images).free
        if free < self.min_disk_gb * GB:
            raise MachineError(
                f"Only {free / GB:.1f} GB of disk is free, and a build may need {self.min_disk_gb:g}. "
                f"Free some, or lower --min-disk.",
                "disk-full",
            )
