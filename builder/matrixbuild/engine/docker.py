"""Docker as an Engine: its containers and its build cache."""

import codecs
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from docker.errors import APIError
from docker.types import DeviceRequest, LogConfig, Mount

from ..util.process import Exit, LineSink
from ..util.stopping import raise_if_stopped, watched
from . import buildx, registry
from .client import FAULTS, Connection, engine_faults
from .leftovers import OWN_STEP, TOOLS_STEP, own_labels
from .protocol import (
    BASE_ADVICE,
    ENTRYPOINT,
    SECURITY,
    BuildRequest,
    CommandLine,
    Container,
    Freed,
    Image,
    Login,
    Presence,
    Traits,
    container_user,
    new_name,
)
from .task import NOT_STARTED, PYTHON_SETTINGS, Device, Place, Task


class Docker(Connection):
    @cached_property
    def traits(self) -> Traits:
        return Traits(self.architecture, *self.capacity, self.has_bridge, self.has_selinux, self.has_containerd_store)

    @property
    def command_line(self) -> CommandLine:
        """The user's shell may lack the address: scripts/run sets it for its private engine."""
        host = os.environ.get("DOCKER_HOST")
        return CommandLine(variables={"DOCKER_HOST": host} if host else {})

    def place(self, image: Image) -> Place:
        return Container(self, image.id)

    def run_container(self, image: str, task: Task, on_line: LineSink) -> Exit:
        return run(self, image, task, on_line)

    def build(self, request: BuildRequest, secrets: Mapping[str, Path], host_network: bool, on_line: LineSink) -> int:
        file, tag, arguments = request.dockerfile, request.tag, request.arguments
        return buildx.build(file, tag, arguments, secrets, on_line, host_network=host_network, flags=request.flags)

    def untag(self, reference: str) -> None:
        self.remove_image(reference)

    def presence(self, reference: str) -> Presence:
        return registry.ask(self, reference)

    def pull(self, reference: str, advice: str = BASE_ADVICE, login: Login = None) -> Image:
        return registry.pull(self, reference, advice, login)

    def push(self, image: Image, reference: str, login: Login) -> None:
        registry.push(self, image, reference, login)

    def labelled_containers(self, label: str) -> dict[str, dict[str, str]]:
        with engine_faults():
            return {
                each["Id"]: each["Labels"] for each in self.client.api.containers(all=True, filters={"label": label})
            }

    def remove_container(self, id: str) -> None:
        with engine_faults(), suppress(APIError):  # Another run may be removing it too.
            self.client.api.remove_container(id, v=True, force=True)

    def remove_image(self, reference: str) -> str | None:
        with engine_faults():
            try:
                self.client.api.remove_image(reference)
            except APIError as error:
                return str(error.explanation)
        return None

    @contextmanager
    def freeing(self, downloads_too: bool) -> Iterator[Freed]:
        freed, in_images = Freed(), {id for id, record in _cache_records(self).items() if record["Shared"]}
        yield freed
        freed.layer_bytes = prune_layers(self, downloads_too, in_images)


def run(engine: Connection, image: str, task: Task, on_line: LineSink) -> Exit:
    api = engine.client.api
    name = new_name()

    def kill() -> None:
        with suppress(*FAULTS):
            api.kill(name)

    raise_if_stopped()
    output = None
    try:
        with engine_faults():
            _create(engine, image, task, name)
            # Not through the engine's log, which on a full disk would lose the very line that says so.
            output = api.attach(name, stream=True)
            try:
                api.start(name)
            except APIError as error:
                on_line(f"error: {error.explanation}")
                return Exit(NOT_STARTED)
            with watched(kill, task.timeout_seconds) as expired:
                _follow(output, on_line)
                code = api.wait(name)["StatusCode"]
            return Exit(code, expired.is_set(), api.inspect_container(name)["State"]["OOMKilled"])
    finally:
        if output:
            with suppress(OSError, *FAULTS):
                output.close()
        with suppress(*FAULTS):
            api.remove_container(name, v=True, force=True)


def _create(engine: Connection, image: str, task: Task, name: str) -> None:
    mounts = [Mount(target, str(path.resolve()), "bind", read_only=True) for target, path in task.readable.items()]
    mounts += [Mount(target, str(path.resolve()), "bind") for target, path in task.writable.items()]
    host = engine.client.api.create_host_config(
        mounts=mounts,
        network_mode=task.network,
        device_requests=[_request(task.gpu)] if task.gpu else None,
        log_config=LogConfig(type="none"),
        security_opt=list(SECURITY),
        shm_size=task.shm_size,
    )
    engine.client.api.create_container(
        image,
        list(task.command),
        entrypoint=list(ENTRYPOINT),
        name=name,
        user=container_user(engine.is_rootless),
        environment={**PYTHON_SETTINGS, **_toolkit_settings(task.gpu), **task.environment},
        labels=own_labels(),
        host_config=host,
        use_config_proxy=False,
    )


def _request(device: Device) -> DeviceRequest:
    if device.comes_with_all:
        return DeviceRequest(count=-1, capabilities=[["gpu"]])
    if device.id:
        return DeviceRequest(device_ids=device.id.split(","), capabilities=[["gpu"]])
    return DeviceRequest(count=1, capabilities=[["gpu"]])


def _toolkit_settings(device: Device | None) -> dict[str, str]:
    # Where NVIDIA's runtime is the default, it obeys the image, which asks for every GPU.
    if device is None:
        return {"NVIDIA_VISIBLE_DEVICES": "void"}
    given = "all" if device.comes_with_all else device.id or "0"
    return {"NVIDIA_VISIBLE_DEVICES": given, **device.selecting_variables, **device.container_variables}


def _follow(output: Iterable[bytes], on_line: LineSink) -> None:
    pending = ""
    for text in codecs.iterdecode(output, "utf-8", "replace"):
        *lines, pending = (pending + text).split("\n")
        for line in lines:
            on_line(line)
    if pending:
        on_line(pending)


def _cache_records(engine: Connection) -> dict[str, dict[str, Any]]:
    with engine_faults():
        return {each["ID"]: each for each in engine.client.api.df().get("BuildCache") or ()}


def prune_layers(engine: Connection, downloads_too: bool, were_in_images: Collection[str]) -> int:
    """BuildKit's copies of matrixbuild's steps that no image uses. Returns the bytes freed."""
    freed, records = 0, _cache_records(engine)
    with engine_faults():
        # A layer can go only after those that lie on it.
        for record in sorted(records.values(), key=lambda each: -len(_ancestry(each, records))):
            is_wanted = downloads_too or (record["Type"] == "regular" and TOOLS_STEP not in record["Description"])
            # An image that was a base leaves a record for each layer, which has no size yet keeps the layer on disk.
            is_of_removed_base = record["ID"] in were_in_images and record["Description"].startswith("from local")
            is_unused = not record["InUse"] and not record["Shared"]
            if is_wanted and is_unused and (is_of_removed_base or _is_own(record, records)):
                only_this: Any = {"id": record["ID"]}
                answer = engine.client.api.prune_builds(filters=only_this, all=True)
                freed += answer.get("SpaceReclaimed") or 0
    return freed


def _ancestry(record: dict[str, Any], records: dict[str, Any]) -> list[dict[str, Any]]:
    parent = records.get(record.get("Parent") or next(iter(record.get("Parents") or record.get(" Parents") or ()), ""))
    return [parent, *_ancestry(parent, records)] if parent else []


def _is_own(record: dict[str, Any], records: dict[str, Any]) -> bool:
    # WORKDIR's empty layer, and the note that an image was a base, have no command to go by.
    is_empty = record["Size"] == 0 or record["Description"].endswith("] WORKDIR /workspace")
    if is_empty and not record["Description"].startswith("mount / from exec"):
        return any(OWN_STEP.search(each["Description"]) for each in _ancestry(record, records))
    if record["Description"] == "fileop target" or "] COPY " in record["Description"]:
        # A COPY has no command, so it counts as ours if one of our steps lies directly on it.
        on_top = (each for each in records.values() if _ancestry(each, records)[:1] == [record])
        return any(OWN_STEP.search(each["Description"]) for each in on_top)
    return bool(OWN_STEP.search(record["Description"]))
