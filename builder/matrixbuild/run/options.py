"""The settings of a run: what it was asked to do, and how it reaches the network."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..engine.protocol import Engine
from ..matrix.extensions import Headers
from ..util.files import SHIPPED, default_cache
from ..util.network import Network


@dataclass(frozen=True)
class RunOptions:
    checks: tuple[str, ...] = ()
    archs: tuple[str, ...] = ()
    engine: str | None = None
    base: str = "auto"
    base_image: str | None = None
    jobs: int | None = None
    dry_run: bool = False
    force: bool = False
    retry_failed: bool = False
    full: bool = False
    pristine: bool = False
    from_source: bool = False
    driver: str | None = None
    repair: bool = False
    headers: Headers | None = None
    probe_only: bool = False
    sanitize: bool = False
    require_gpu: bool = False
    device: str | None = None
    upgrade: bool = False
    staging: str | None = None
    builder: str | None = None
    cache_from: tuple[str, ...] = ()
    cache_to: tuple[str, ...] = ()
    project_folder: Path | None = None
    project_notes: tuple[str, ...] = ()  # For the log.
    tries: tuple[str, ...] = ()
    prefix: Path | None = None
    no_sandbox: bool = False
    offline: bool = False
    ranks: int = 2
    oversubscribe: bool = False
    shm_size: str = "1g"
    min_disk_gb: float = 20
    max_downloads_gb: float = 15
    network: Network = field(default_factory=Network)
    cache: Path = field(default_factory=default_cache)


INSTALLER = SHIPPED / "templates" / "setup" / "install.sh"


@dataclass(frozen=True)
class Downloads:
    network: Network
    secrets: Mapping[str, Path]  # The network's settings as files, which reach no layer.
    cache: Path
    offline: bool = False

    @property
    def ca(self) -> Path:
        return self.secrets["ca"]

    @property
    def secret_mounts(self) -> dict[str, Path]:
        """Where the installer looks for them."""
        return {f"/run/secrets/{secret}": path for secret, path in self.secrets.items()}

    def container_network(self, engine: Engine) -> str:
        return "host" if self.share_host_network(engine) else "bridge"

    def share_host_network(self, engine: Engine) -> bool:
        """Because they could reach nothing otherwise."""
        return self.network.uses_loopback or not engine.traits.has_bridge
