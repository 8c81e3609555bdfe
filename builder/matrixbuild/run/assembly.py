"""Puts a run together from its options. Only here does anything see all of them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import gettempdir
from typing import TYPE_CHECKING

from ..checks.graph import with_prerequisites
from ..checks.sources import Sources
from ..checks.start import START_FOLDER
from ..engine.protocol import Engine
from ..matrix.model import START, Combination
from ..publish.address import read_address
from ..publish.repository import Repository
from ..publish.staging import Staging
from ..records.scrub import Scrubber
from ..render.context import Renderer
from ..render.folders import write_folders
from ..util.errors import MachineError
from ..util.files import SHIPPED
from ..util.resources import cores, memory_bytes
from ..util.scratch import scratch_folder
from ..workspace.folder import Workspace
from .attempt import Recorder
from .build.bases import BaseChoice, Bases
from .build.builder import Builder
from .build.check_layers import CheckLayers
from .build.full import PassedWheels
from .build.locks import LockUpdater
from .build.recipe import BuildxSettings, Recipes
from .build.step import BuildStep
from .compile.binaries import BinaryFirst
from .compile.step import CompileStep
from .compile.tools import ObjectCache
from .environment import Installer
from .job import JobMaker, ScriptRunner
from .options import Downloads, RunOptions
from .order import each_combination
from .outcome import Outcome
from .pipeline import Checker, ImageSource, Prover, WheelSource
from .portable_packages import PortablePackages
from .probe.gpu import GpuChoice, GpuFinder
from .probe.step import ProbeStep, UnfitGpu
from .probe_only import RecordedImages, RecordedWheels
from .progress import Progress
from .reuse import Policy
from .scheduler import Budget, Mutexes, Scheduler, memory_per_job
from .staging import StagingStep
from .tools import ImagesMicromamba, Tools

if TYPE_CHECKING:
    from .prefix.step import PrefixStep
    from .start import StartStep


@dataclass(frozen=True)
class Assembly:
    workspace: Workspace
    options: RunOptions
    downloads: Downloads
    sources: Sources
    scheduler: Scheduler
    recorder: Recorder

    def within(self, engine: Engine) -> "Assembly":
        """With no more cores and memory than the engine has."""
        traits = engine.traits
        room = min(cores(), traits.cores), min(memory_bytes(), traits.memory_bytes)
        budget = _budget(*room, self.workspace, self.options)
        return replace(self, scheduler=replace(self.scheduler, budget=budget))

    def portable_packages(self) -> PortablePackages:
        return PortablePackages(self.downloads, self.scheduler.mutexes)

    def checker(
        self, installer: Installer, tools: Tools | None = None, builder: Builder | None = None, environments: int = 1
    ) -> Checker:
        workspace, options, scheduler, recorder = self.workspace, self.options, self.scheduler, self.recorder
        checks = [each for each in with_prerequisites(options.checks, workspace.checks) if each.folder != START_FOLDER]
        runner, policy = ScriptRunner(workspace.images, options.shm_size), _policy(options)
        owner = options.project_folder or workspace.root
        # ccache's wrappers need the mounts that only a container or a sandbox has.
        objects = ObjectCache(tools, owner) if tools and not (options.force or options.no_sandbox) else None
        settings = {"ranks": options.ranks, "oversubscribe": options.oversubscribe, "shm_size": options.shm_size}
        probes = ProbeStep(installer, runner, scheduler, recorder, UnfitGpu(workspace), policy, settings, objects)
        wheels: WheelSource
        if options.probe_only:
            wheels = RecordedWheels(recorder, any_archs=not options.archs)
        else:
            has_image = builder.has_made if builder else lambda _: False
            compiles = environments * len([check for check in checks if check.definition.build])
            wheels = CompileStep(
                self.sources, installer, runner, scheduler, recorder, policy, has_image, compiles, tools, objects
            )
            if tools and not (options.from_source or options.pristine):
                wheels = BinaryFirst(wheels, probes, tools)
        gpu_choice = GpuChoice(options.device, options.require_gpu, options.sanitize)
        return Checker(
            checks,
            followers=[check for check in workspace.checks.values() if check.leader],
            gpus=GpuFinder(gpu_choice, scheduler, workspace.facts, recorder.progress),
            jobs=JobMaker(
                workspace.facts, options.archs, options.pristine, options.repair, options.headers, options.driver
            ),
            wheels=wheels,
            probes=probes,
            sanitize=options.sanitize,
            lanes=scheduler.budget.whole.jobs,
        )

    def prover(self, engine: Engine, combinations: Sequence[Combination]) -> Prover:
        workspace, options, downloads, recorder = self.workspace, self.options, self.downloads, self.recorder
        if engine.traits.architecture != "x86_64" and not options.base_image:
            raise MachineError(f"The CUDA images need an x86_64 engine, and this one is {engine.traits.architecture}.")
        staging, progress = self._staging(engine, combinations), recorder.progress
        renderer = Renderer(workspace.template_folders, workspace.facts)
        if not options.dry_run:
            write_folders(renderer, combinations, workspace.images)
        choice = BaseChoice(options.base, options.base_image, options.upgrade)
        bases = Bases(choice, engine, downloads, workspace.facts, self.scheduler.mutexes, progress, recorder.scrub)
        builder = Builder(engine, downloads, self.scheduler, options.min_disk_gb, options.max_downloads_gb)
        images: ImageSource
        if options.probe_only:
            images = RecordedImages(workspace, renderer, bases, recorder, staging)
        else:
            buildx = BuildxSettings(options.builder, options.cache_from, options.cache_to)
            recipes = Recipes(workspace, renderer, bases, self.sources, builder, buildx, options.upgrade)
            kinds = bases.choose_kinds(combinations)
            images = BuildStep(recipes, builder, recorder, _policy(options), kinds, options.project_folder)
        tools = Tools(ImagesMicromamba(engine, downloads), downloads, self.scheduler.mutexes)
        installer = CheckLayers(builder, tools, renderer, workspace.history, options.upgrade)
        locks = None if options.probe_only or options.dry_run else LockUpdater(workspace, options.upgrade, progress)
        checker = self.checker(installer, tools, builder, len(combinations))
        full_wheels = PassedWheels(workspace, options.pristine) if options.full else None
        start = self._start(downloads.container_network(engine))
        return Prover(images, checker, locks, staging, full_wheels, progress, start)

    def prefix_step(self, path: Path) -> "PrefixStep":
        from .prefix.folder import PrefixFolder
        from .prefix.installers import Installers
        from .prefix.step import PrefixStep

        workspace, options = self.workspace, self.options
        checks = with_prerequisites(options.checks, workspace.checks)
        return PrefixStep(
            PrefixFolder(path),
            workspace,
            Renderer(workspace.template_folders, workspace.facts),
            self.sources,
            Installers(self.downloads, self.scheduler.mutexes, not options.no_sandbox),
            self.scheduler,
            self.recorder,
            _policy(options),
            [name for check in checks for name in check.definition.apt],
            options.archs,
            options.project_folder,
        )

    def prefix_prover(self, step: "PrefixStep") -> Prover:
        workspace, options, progress = self.workspace, self.options, self.recorder.progress
        checker = self.checker(step, Tools(step.installers, self.downloads, self.scheduler.mutexes))
        locks = None if options.dry_run else LockUpdater(workspace, options.upgrade, progress)
        wheels = PassedWheels(workspace, options.pristine)
        return Prover(step, checker, locks, None, wheels, progress, self._start("host"), is_full_without_wheels=True)

    def _start(self, network: str) -> "StartStep | None":
        workspace, options = self.workspace, self.options
        if START not in options.checks or not options.project_folder or workspace.checks[START].folder != START_FOLDER:
            return None
        from .start import StartStep  # It imports the readers of projects, which other runs do without.

        return StartStep(
            workspace.checks[START],
            options.project_folder,
            workspace.matrix.entry_points,
            workspace.matrix.optional_entry_points,
            options.tries,
            options.project_notes,
            options.archs,
            not options.pristine,
            network,
            self.downloads,
            self.scheduler,
            self.recorder,
            _policy(options),
        )

    def prove_all(self, prover: Prover, engine: Engine, combinations: Sequence[Combination]) -> Outcome:
        return each_combination(prover.prove, combinations, self.scheduler, engine, self.recorder.progress)

    def _staging(self, engine: Engine, combinations: Sequence[Combination]) -> StagingStep | None:
        options = self.options
        if options.staging is None:
            return None
        staging = Staging(Repository(read_address(options.staging), options.network, self.downloads.ca), self.workspace)
        staging.repository.require_write_access()  # Now, not after an hour of compiling.
        staging.collect([each.id for each in combinations], with_wheels=options.probe_only)
        return StagingStep(staging, engine, self.scheduler.mutexes, self.recorder.progress, not options.probe_only)


def _policy(options: RunOptions) -> Policy:
    return Policy(options.force, options.retry_failed, options.upgrade)


def _budget(cores: int, memory: int, workspace: Workspace, options: RunOptions) -> Budget:
    return Budget(cores, memory, options.jobs, memory_per_job(with_prerequisites(options.checks, workspace.checks)))


@contextmanager
def assemble(workspace: Workspace, options: RunOptions, progress: Progress) -> Iterator[Assembly]:
    with scratch_folder(options.cache) as private:
        network = options.network
        downloads = Downloads(network, network.write_secrets(private), options.cache, options.offline)
        local = [workspace.root, options.cache, SHIPPED, Path.home(), Path(gettempdir(), "matrixbuild")]
        scrub = Scrubber([*local, *filter(None, [network.ca])], network.addresses, network.hosts)
        yield Assembly(
            workspace,
            options,
            downloads,
            Sources(options.cache, private, network, downloads.ca, options.offline),
            Scheduler(workspace, _budget(cores(), memory_bytes(), workspace, options), Mutexes(progress.notice)),
            Recorder(
                workspace.history, workspace.images, progress, scrub, workspace.facts, [] if options.dry_run else None
            ),
        )
