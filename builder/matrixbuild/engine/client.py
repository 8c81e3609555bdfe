"""The connection to Docker, and its images."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import docker
import requests
import urllib3
from docker.errors import DockerException, NotFound

from ..util.errors import MachineError
from ..util.retry import retrying
from .protocol import LABEL, Image, content_of

PING_SECONDS = 30
FAULTS = (DockerException, requests.RequestException, urllib3.exceptions.HTTPError, ConnectionError)


@contextmanager
def engine_faults() -> Iterator[None]:
    try:
        yield
    except FAULTS as error:
        detail = str(getattr(error, "explanation", None) or error)
        cause = "disk-full" if "no space left" in detail.lower() else "engine"
        raise MachineError(f"The container engine failed: {detail}", cause) from error


class Connection:
    def __init__(self, timeout_seconds: int = 600) -> None:
        try:
            self.client = docker.from_env(timeout=timeout_seconds)
            self._info: dict[str, Any] = self.client.info()
        except FAULTS as error:
            denied = "Permission denied" in str(error)
            advice = "Join the docker group, or use sudo" if denied else "Start Docker, set DOCKER_HOST, or use Podman"
            raise MachineError(
                f"No container engine answers. {advice}. In a checkout, scripts/run can set one up. "
                f"With `run --prefix DIR`, neither an engine nor root is needed.\n({error})"
            ) from error

    @property
    def architecture(self) -> str:
        return str(self._info["Architecture"])

    @property
    def version(self) -> str:
        return str(self._info["ServerVersion"])

    @property
    def capacity(self) -> tuple[int, int]:
        """Its cores and bytes of memory, which are not this machine's where it runs in a virtual one."""
        return int(self._info["NCPU"]), int(self._info["MemTotal"])

    def answers(self) -> bool:
        """On a new connection, since one that is shutting down still serves the old ones."""
        try:
            with closing(docker.from_env(timeout=PING_SECONDS)) as fresh:
                return bool(fresh.ping())
        except FAULTS:
            return False

    @property
    def is_podman(self) -> bool:
        """Its socket speaks Docker's language, but lacks too much of it."""
        with engine_faults():
            return any("Podman" in each["Name"] for each in self.client.version().get("Components") or ())

    @property
    def store(self) -> tuple[str, str]:
        """The machine and the folder that hold its images."""
        return self._info["Name"], self._info["DockerRootDir"]

    @property
    def offers_gpus(self) -> bool:
        return "nvidia" in (self._info.get("Runtimes") or {}) or bool(shutil.which("nvidia-container-runtime-hook"))

    @property
    def has_containerd_store(self) -> bool:
        return "io.containerd.snapshotter" in str(self._info.get("DriverStatus"))

    @property
    def is_rootless(self) -> bool:
        return any("rootless" in option for option in self._info.get("SecurityOptions") or [])

    @property
    def has_selinux(self) -> bool:
        return any("selinux" in option for option in self._info.get("SecurityOptions") or [])

    @cached_property
    def has_bridge(self) -> bool:
        with engine_faults():
            return any(network.name == "bridge" for network in self.client.networks.list())

    def free_bytes(self) -> int | None:
        """None where the engine's disk cannot be seen from here, as with Docker Desktop."""
        try:
            return shutil.disk_usage(self._info["DockerRootDir"]).free
        except OSError:
            return None

    def image(self, reference: str) -> Image | None:
        with engine_faults():
            try:
                details = self.client.api.inspect_image(reference)
            except NotFound:
                return None
        config = details.get("Config") or {}
        content = content_of(details["Architecture"], config, details["RootFS"].get("Layers"))
        return Image(details["Id"], content, config.get("Labels") or {}, tuple(details.get("RepoDigests") or ()))

    def tag(self, image: Image, reference: str) -> None:
        repository, _, tag = reference.rpartition(":")
        with engine_faults():
            self.client.api.tag(image.id, repository, tag)

    def largest_layer(self, image: Image) -> int:
        with engine_faults():
            return max(int(step["Size"]) for step in self.client.api.history(image.id))

    def built_contents(self) -> set[str]:
        return {image.content for entry in self.listed(label=LABEL) if (image := self.image(entry["Id"]))}

    def listed(self, **filters: str) -> list[dict[str, Any]]:
        # The containerd store fails the whole list if someone removes an image meanwhile.
        with engine_faults():
            return list(retrying(lambda error: isinstance(error, NotFound))(self.client.api.images, filters=filters))

    def import_root(self, archive: Path, reference: str) -> None:
        repository, _, tag = reference.partition(":")
        with engine_faults():
            answer = self.client.api.import_image_from_file(str(archive), repository, tag)
        if self.image(reference) is None:
            raise MachineError(f"The engine could not import {reference}: {answer}")
