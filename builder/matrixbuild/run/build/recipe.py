"""Decides all that goes into a combination's image, and builds it."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from uuid import uuid4

from packaging.version import Version

from ...checks.index import newest_torch, torch_wheels
from ...checks.sources import Sources
from ...compat.resolve import BaseKind, TorchBuild, torch_build
from ...diagnose.verdict import named
from ...engine.protocol import BuildRequest
from ...matrix.model import Combination
from ...records.artifacts import PREFIX, REPOSITORIES
from ...records.model import BaseImage
from ...render.context import DOCKERFILES, Pins, Renderer
from ...util.errors import MachineError
from ...util.files import DRAFTS, digest, file_digest, files_under
from ...util.versions import LATEST
from ...workspace.folder import Workspace
from ...workspace.locks import Lock, fresh_files, lock_path, lockable, pin_files
from ..attempt import Attempt, StepFailed
from ..options import Downloads
from .bases import Bases
from .builder import Builder, MeasuredImage
from .locks import blame_lock, lock_to_follow
from .shared_layers import SharedLayers


@dataclass(frozen=True)
class BuildxSettings:
    builder: str | None = None
    cache_from: tuple[str, ...] = ()
    cache_to: tuple[str, ...] = ()


@dataclass(frozen=True)
class Recipe:
    combination: Combination
    kind: BaseKind
    base: BaseImage
    base_reference: str
    lock: Lock | None
    latest: Mapping[str, str]  # The build arguments that name the index's newest torch, if that is asked for.
    git_archives: Mapping[str, Path]  # Of the wanted packages, by name. Each is named for its commit.
    request: str  # A hash of it all. An image with the same one may be reused.


@dataclass(frozen=True)
class Recipes:
    workspace: Workspace
    renderer: Renderer
    bases: Bases
    sources: Sources
    builder: Builder
    buildx: BuildxSettings
    upgrade: bool
    _token: str = field(default_factory=lambda: uuid4().hex)  # Keeps an upgrade from finding any cached step.

    def settle(self, combination: Combination, kind: BaseKind, attempt: Attempt) -> Recipe:
        expected, latest = self.bases.expected(combination.cuda, kind), self._latest_torch(combination)
        lock = self._lock(combination, expected, latest, attempt)
        reference, base = self.bases.obtain(combination.cuda, kind, lock, attempt)
        if base.kind != expected.kind:
            lock = self._lock(combination, base, latest, attempt)
        key = self.renderer.image(combination, kind).key
        archives = self.sources.wanted_from_git(
            combination.wanted, combination.as_of, lock.packages.get("git", {}) if lock else {}
        )
        commits = [each.stem for each in archives.values()]
        request = digest([key, base.content, latest, *self._users_files(combination), *commits])
        return Recipe(combination, kind, base, reference, lock, latest, archives, request)

    def build(self, recipe: Recipe, attempt: Attempt) -> MeasuredImage:
        try:
            return self._build_on_shared_layers(recipe, attempt)
        except StepFailed as error:
            raise blame_lock(error) if recipe.lock else error from None

    def _build_on_shared_layers(self, recipe: Recipe, attempt: Attempt) -> MeasuredImage:
        tools = self.bases.tools_image(attempt)
        arguments = {"BASE_IMAGE": recipe.base_reference, "TOOLS_IMAGE": tools, **recipe.latest}
        if self.upgrade:
            own = Pins(fresh_files(self._token), True)
        else:
            own = Pins(pin_files(recipe.lock) if recipe.lock else {})
        newest = recipe.latest.get("LATEST_TORCH") or recipe.latest.get("NEWEST_FILES")
        shared = SharedLayers(self.workspace, recipe.combination, recipe.base.content, newest)

        def build(inherited: Pins | None) -> MeasuredImage:
            made = self._build_with_pins(recipe, arguments, own, inherited, attempt)
            shared.remember(made.tag, inherited or own)
            return made

        with attempt.after(self.builder.scheduler.mutexes.in_this_run(("family", shared.family))):
            if not self.upgrade and (inherited := shared.inherited_pins(own, self.builder.engine)):
                try:
                    return build(inherited)
                except StepFailed as error:  # Under another image's pins, a failure is no verdict.
                    if error.verdict.status == "error" and error.cause != "unknown":
                        raise
                    attempt.write("matrixbuild: another image's layers did not work, so this one gets its own.")
            return build(None)

    def _build_with_pins(
        self, recipe: Recipe, arguments: Mapping[str, str], own: Pins, inherited: Pins | None, attempt: Attempt
    ) -> MeasuredImage:
        combination = recipe.combination
        context = self.renderer.image(combination, recipe.kind, own.files, own.refresh, inherited)
        tag = f"{REPOSITORIES[recipe.base.kind]}:{combination.id}"
        with self.builder.scheduler.work_folder() as folder:
            # With any file of the user's that their own templates copy in.
            users = self.workspace.images / combination.id
            shutil.copytree(users, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(DRAFTS))
            context.write(folder)
            for name, archive in recipe.git_archives.items():
                shutil.copyfile(archive, folder / "git" / f"{name}.tar")
            request = BuildRequest(folder / context.dockerfile, tag, arguments, self._flags(recipe))
            made = self.builder.build_and_measure(request, attempt)
        if recipe.git_archives:
            made.measured.packages["git"] = {name: archive.stem for name, archive in recipe.git_archives.items()}
        held = lockable(made.measured.packages, made.measured.versions.get("cudnn"))
        if inherited and recipe.lock and not recipe.lock.allows(held):
            raise StepFailed(named("unknown", "The image does not hold what its lock names."))
        return made

    def _lock(
        self, combination: Combination, base: BaseImage, latest: Mapping[str, str], attempt: Attempt
    ) -> Lock | None:
        if self.upgrade or combination.is_pre_release:  # The index replaces and drops what such a lock would name.
            return None
        return lock_to_follow(self.workspace, combination, base, latest.get("LATEST_TORCH"), attempt.notice)

    def _flags(self, recipe: Recipe) -> list[str]:
        combination = recipe.combination
        labels = {
            "description": f"CUDA {combination.cuda}, torch {combination.torch}, Python {combination.python} and GCC "
            f"{combination.gcc}, for compiling CUDA extensions",
            "version": combination.id,
            "base.name": recipe.base.image,
            "base.digest": recipe.base.digest,
        }
        flags = [f"--label=org.opencontainers.image.{name}={value}" for name, value in labels.items() if value]
        if self.buildx.builder:
            flags.append(f"--builder={self.buildx.builder}")
        for flag, values in (("--cache-from", self.buildx.cache_from), ("--cache-to", self.buildx.cache_to)):
            flags += [f"{flag}={value.replace('{id}', combination.id)}" for value in values]
        return flags

    def _users_files(self, combination: Combination) -> list[tuple[str, str]]:
        """What lies in the build folder besides the generated files. The user's own templates may copy it in."""
        folder = self.workspace.images / combination.id
        generated = {folder / name for kind in DOCKERFILES for name in self.renderer.image(combination, kind).files}
        generated |= {lock_path(self.workspace.images, combination.id, kind) for kind in (*REPOSITORIES, PREFIX)}
        own = (path for path in files_under(folder) if path not in generated and not path.match(DRAFTS))
        return [(str(path.relative_to(folder)), file_digest(path)) for path in own]

    def _latest_torch(self, combination: Combination) -> dict[str, str]:
        torch, downloads = torch_build(combination, self.workspace.facts), self.builder.downloads
        if combination.is_pre_release:
            return newest_pre_release(torch, combination.python, downloads)
        if torch.version != LATEST or torch.source == "conda-forge":
            return {}
        variant = torch.variant if torch.source == "pytorch" else None
        newest = newest_torch(combination.python, variant, downloads.network, downloads.ca)
        return {"LATEST_TORCH": newest} if newest else {}


MOST_DAYS_OLD = 30


def newest_pre_release(torch: TorchBuild, python: str, downloads: Downloads) -> dict[str, str]:
    """The arguments that templates/stages/torch.j2 takes."""
    newest, files = {}, []
    for project in ("torch", "torchvision"):
        wheels = torch_wheels(project, python, torch.index_folder, downloads.network, downloads.ca)
        version = max(wheels, default=None)
        # Either way, what the installer would find is not what the entry is there to try.
        if version is None or _is_abandoned(version):
            found = f"Its last is {version}. " if version else ""
            raise MachineError(
                f"PyTorch's index has no recent {project} for Python {python} in {torch.index_folder}. "
                f"{found}Choose a CUDA and a Python that PyTorch builds for.",
                "source-missing",
            )
        newest[project] = version
        files.append({each.filename: each.digests for each in wheels[version]})
    return {
        "NEWEST_TORCH": newest["torch"].public,
        "NEWEST_TORCHVISION": str(newest["torchvision"]),
        "NEWEST_FILES": digest(files),
    }


def _is_abandoned(version: Version) -> bool:
    """A nightly is numbered by its day, as in 2.15.0.dev20261226."""
    return version.dev is not None and version.dev < int(f"{date.today() - timedelta(MOST_DAYS_OLD):%Y%m%d}")
