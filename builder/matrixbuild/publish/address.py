"""A repository's name, and the credentials for its registry."""

import os
import re
from dataclasses import dataclass

from docker.auth import INDEX_NAME, load_config, resolve_repository_name
from docker.errors import DockerException

from ..errors import InputError, MachineError
from ..files import digest

MAX_TAG = 128
_PART = r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"


@dataclass(frozen=True)
class Address:
    host: str
    path: str

    def __str__(self) -> str:
        return f"{self.host}/{self.path}"

    @property
    def api_host(self) -> str:
        return f"registry-1.{INDEX_NAME}" if self.host == INDEX_NAME else self.host

    def credentials(self) -> tuple[str, str] | None:
        """From MATRIXBUILD_REGISTRY_USER and _PASSWORD, else from `docker login`."""
        if password := os.environ.get("MATRIXBUILD_REGISTRY_PASSWORD"):
            return os.environ.get("MATRIXBUILD_REGISTRY_USER", ""), password
        try:
            stored = load_config().resolve_authconfig(self.host) or {}
        except DockerException as error:
            raise MachineError(f"Docker's stored credentials cannot be read: {error}", "registry-denied") from error
        login = {key.lower(): value for key, value in stored.items()}
        return (login["username"], login["password"]) if login.get("password") else None


def read_address(text: str) -> Address:
    """Lower-cased, since GitHub spells an owner's name with capitals that its registry refuses."""
    name = re.sub(r"^(https?|docker)://", "", text.strip()).rstrip("/").lower()
    is_name = len(name) < 240 and re.fullmatch(rf"{_PART}(?::[0-9]{{1,5}})?(?:/{_PART})+", name)
    if not is_name:
        raise InputError(f"{text.rpartition('@')[2][:80]!r} is not a repository. Write it like HOST/NAME, with no tag.")
    return Address(*resolve_repository_name(name))


def tag_for(*parts: str) -> str:
    """The first part is an id, which gives way if the whole would be too long."""
    id, suffix = parts[0], "".join(f"-{part}" for part in parts[1:] if part)
    room = MAX_TAG - len(suffix)
    return (id if len(id) <= room else f"{id[: room - 9]}-{digest(id)[:8]}") + suffix
