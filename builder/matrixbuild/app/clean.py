"""`clean`: frees what matrixbuild made, and nothing else. Records, locks and Dockerfiles stay."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from ..engine import leftovers
from ..engine.choice import connect
from ..engine.download_cache import trim_downloads
from ..engine.protocol import LABEL, WholeEngine
from ..records import artifacts
from ..records.artifacts import CHECK_REPOSITORY, tag_of, wheel_path
from ..records.model import Record
from ..util import outputs
from ..util.errors import InputError, MachineError
from ..util.files import default_cache
from ..util.outputs import Sorted, sort_out
from ..workspace.folder import Workspace
from .scope import Scope, narrow, open_workspace


@dataclass(frozen=True)
class Request:
    scope: Scope
    everything: bool = False
    dry_run: bool = False
    cache: Path | None = None
    engine: str | None = None


@dataclass(frozen=True)
class DiskUse:
    what: str
    bytes: int
    freed_by: str


@dataclass
class Cleaning:
    containers: list[str] = field(default_factory=list)
    images: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    layer_bytes: int = 0
    kept: list[str] = field(default_factory=list)
    disk: list[DiskUse] = field(default_factory=list)  # Only in a dry run.


def clean(request: Request) -> Cleaning:
    scope = request.scope
    if request.everything and (scope.only or scope.skip):
        raise InputError("--all removes everything, so it cannot go with --only or --skip.")
    workspace = open_workspace(scope)
    recorded = [record.combination for record in workspace.history.relevant()]
    known = {each.id: each for each in (*recorded, *workspace.matrix.combinations)}
    ids = [each.id for each in narrow(workspace, list(known.values()), scope)]
    cache = (request.cache or default_cache()) if request.everything else None
    done = _clean(workspace, ids, cache, request.dry_run, request.engine)
    if request.dry_run:
        done.disk = _disk_use(workspace, request.cache or default_cache(), request.engine)
    return done


def _disk_use(workspace: Workspace, cache: Path, engine_name: str | None) -> list[DiskUse]:
    folders = [(workspace.images / name, "clean") for name in ("wheels", "logs")]
    folders += [(cache / name, "clean --all") for name in outputs.CACHE_FOLDERS]
    uses = [
        DiskUse(str(folder), sum(each.lstat().st_size for each in folder.rglob("*")), command)
        for folder, command in folders
    ]
    with suppress(MachineError):
        engine = connect(engine_name)
        tags = [each.reference for each in leftovers.labelled_images(engine, lambda _: True, ()) if each.is_tagged]
        sizes = {tag: each["Size"] for each in engine.listed(label=LABEL) for tag in each.get("RepoTags") or ()}
        uses += [DiskUse(f"{tag}, with the layers that it shares", sizes.get(tag, 0), "clean") for tag in tags]
        for image in [*tags, *leftovers.bootstrapped_roots(engine)][:1]:
            uses.append(DiskUse("the download cache", trim_downloads(engine, image, None) or 0, "clean --all"))
    return sorted((each for each in uses if each.bytes >= 10**7), key=lambda each: -each.bytes)


def _clean(
    workspace: Workspace, ids: Collection[str], cache: Path | None, dry_run: bool, engine_name: str | None
) -> Cleaning:
    """With `cache`, also what all folders share: downloads, and every image of matrixbuild's on the engine."""
    done, records = Cleaning(), workspace.history.everything(workspace.history.ids())
    with ExitStack() as held:
        busy = _hold_locks(workspace, ids, held)
        done.kept += [f"{id}: a run is working on it" for id in sorted(busy)]
        idle, cache = set(ids) - busy, None if busy else cache
        for own, others in [*_folders_files(workspace, idle, records), *_cached_files(workspace, cache, records)]:
            done.files += map(str, own)
            done.kept += [f"{path}: it is not recognised as matrixbuild's own" for path in others]
            for path in () if dry_run else own:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        try:
            engine = connect(engine_name)
        except MachineError:
            done.kept.append("images: no container engine answers")
            return done
        done.containers = leftovers.orphaned_containers(engine)
        if cache:
            done.images = _all_images(engine, records)
        else:
            _choose_folders_images(engine, workspace, idle, records, done)
        if not dry_run:
            _remove_from_engine(engine, done, downloads_too=bool(cache))
            for id in idle:
                artifacts.release(workspace.root, id)
    return done


def _hold_locks(workspace: Workspace, ids: Collection[str], held: ExitStack) -> set[str]:
    """Returns the combinations that some run is working on."""
    busy = set()
    for id in ids:
        if os.access(path := workspace.lock_file(id), os.W_OK):
            try:
                held.enter_context(FileLock(path).acquire(blocking=False))
            except Timeout:
                busy.add(id)
    return busy


def _folders_files(workspace: Workspace, ids: Collection[str], records: list[Record]) -> Iterator[Sorted]:
    def wheels(chosen: bool) -> set[Path]:
        wanted = (each.wheel for each in records if each.wheel and (each.id in ids) == chosen)
        return {wheel_path(workspace.images, wheel) for wheel in wanted}

    own = wheels(True)
    for folder in sorted({path.parent for path in own} - {path.parent for path in wheels(False)}):
        yield sort_out(folder, lambda path: path in own or outputs.is_kept_source(path))
    for id in sorted(ids):
        if id == Path(id).name and id != "..":
            yield sort_out(workspace.images / "logs" / id, outputs.is_log)


def _cached_files(workspace: Workspace, cache: Path | None, records: list[Record]) -> Iterator[Sorted]:
    if cache is None:
        return
    hashes = {record.source.sha256 for record in records if record.source}
    with suppress(InputError):  # A broken check must not stand in the way of freeing disk.
        hashes |= {each.sha256 for check in workspace.template_checks.values() for each in check.definition.releases}

    def is_own(kind: str, path: Path) -> bool:
        return outputs.is_cache_entry(kind, path) or outputs.is_cached_source(path, hashes)

    for kind in outputs.CACHE_FOLDERS:
        # One may be a link to a larger disk. What lies there is still told entry by entry.
        folder, depth = cache / kind, int(kind == "sources")
        if folder.is_symlink() and folder.is_dir():
            yield from (sort_out(each, partial(is_own, kind), depth) for each in sorted(folder.iterdir()))
        else:
            yield sort_out(folder, partial(is_own, kind), depth + 1)


def _builds(records: Collection[Record]) -> list[Record]:
    return [each for each in records if each.subject.kind == "built" and each.subject.content and each.base]


def _all_images(engine: WholeEngine, records: list[Record]) -> list[str]:
    contents = {each.subject.content for each in _builds(records)}
    found = leftovers.labelled_images(engine, lambda _: True, {tag_of(each) for each in _builds(records)})
    own = [each.reference for each in found if each.is_tagged or each.content in contents]
    return own + leftovers.bootstrapped_roots(engine)


def _choose_folders_images(
    engine: WholeEngine, workspace: Workspace, ids: Collection[str], records: list[Record], done: Cleaning
) -> None:
    """Those that this folder's records name, unless another folder uses them. Equal inputs give both one image."""
    builds = _builds(records)
    contents = {each.subject.content for each in builds}
    found = leftovers.labelled_images(engine, ids.__contains__, {tag_of(each) for each in builds})
    layers = [each for each in found if each.reference.startswith(f"{CHECK_REPOSITORY}:")]
    removed_ids, kept_ids = {each.id for each in builds}, set()
    for image in (each for each in found if each not in layers):
        if user := _other_user(workspace, image):
            why = f"{user} uses it"
        elif image.content not in contents:
            why = "no record in this folder names it"
        else:
            done.images.append(image.reference)
            continue
        if image.is_tagged:
            kept_ids.add(image.id)
            done.kept.append(f"{image.reference}: {why}")
    # No record names an image with a check's system packages, so it goes with the one under it.
    done.images += [each.reference for each in layers if each.id in removed_ids - kept_ids]


def _other_user(workspace: Workspace, image: leftovers.LabelledImage) -> Path | None:
    for root in artifacts.claimants(image.id):
        if root != workspace.root:
            other = Workspace(root / "matrix.yaml", root)
            with ExitStack() as held:
                is_running = _hold_locks(other, [image.id], held)
            if is_running or any(each.subject.content == image.content for each in other.history.relevant(image.id)):
                return root
    return None


def _remove_from_engine(engine: WholeEngine, done: Cleaning, downloads_too: bool) -> None:
    leftovers.remove_containers(engine, done.containers)
    with engine.freeing(downloads_too) as freed:
        for reference in list(done.images):
            if why := engine.remove_image(reference):
                done.images.remove(reference)
                done.kept.append(f"{reference}: {why}")
    done.layer_bytes = freed.layer_bytes
