"""A Debian root made on this machine, for networks with no container registry."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import MachineError
from .client import Engine
from .process import stream
from .task import LineSink


def root_reference(release: str) -> str:
    return f"matrixbuild-root:{release}"


def bootstrap(engine: Engine, release: str, variables: Mapping[str, str], ca: Path, on_line: LineSink) -> None:
    if not shutil.which("mmdebstrap"):
        raise MachineError(
            "No container registry answers, and making a base without one needs mmdebstrap. Install the "
            "packages mmdebstrap and debian-archive-keyring, or set --registry-mirror.",
            "mmdebstrap-missing",
        )
    with TemporaryDirectory(prefix="matrixbuild-") as folder:
        archive = Path(folder, "root.tar")
        options = [f'--aptopt=Acquire::https::CaInfo "{ca}"', '--aptopt=APT::Sandbox::User "root"']
        options += ['--aptopt=APT::Update::Error-Mode "any"', *_hooks("APT_MIRROR" in variables)]
        if stream(["mmdebstrap", "--variant=apt", *options, release, str(archive)], on_line, variables):
            raise MachineError(f"mmdebstrap could not make a Debian {release} root.", "network")
        engine.import_root(archive, root_reference(release))


def _hooks(mirrored: bool) -> list[str]:
    """Installs from the mirror, but leaves Debian's own sources, and nothing of this host, in the root."""
    sources = '"$1"/etc/apt/sources.list'
    host_files = '"$1"/etc/apt/apt.conf.d/99mmdebstrap "$1"/etc/hostname "$1"/etc/resolv.conf'
    hooks = [f"--customize-hook=rm -f {host_files}"]
    if mirrored:
        hooks.append(f'--setup-hook=sed -E -i.own "s#https?://[^/ ]+/debian#$APT_MIRROR/debian#" {sources}')
        hooks.append(f'--customize-hook=mv {sources}.own {sources} && rm -f "$1"/var/lib/apt/lists/*_*')
    return hooks
