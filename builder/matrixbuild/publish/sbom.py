"""A CycloneDX bill of materials, from the packages that were measured inside an image."""

import json
from typing import Any

from packageurl import PackageURL

from ..records.model import Record

KIND = "application/vnd.cyclonedx+json"


def sbom(build: Record, digest: str) -> bytes:
    distribution = (build.versions.get("os") or "linux").split()[0].lower()
    components = {
        url.to_string(): {"type": "library", "name": name, "version": url.version, "purl": url.to_string()}
        for kind, packages in build.packages.items()
        for name, version in packages.items()
        if (url := _purl(kind, name, version, distribution))
    }
    # These lie in /usr/local/cuda as plain files, where no package manager may know of them.
    for name in ("cuda", "cudnn"):
        if version := build.versions.get(name):
            components[name] = {"type": "library", "name": name, "version": version}
    metadata: dict[str, Any] = {
        "timestamp": build.time.isoformat(),
        "tools": {"components": [{"type": "application", "name": "matrixbuild", "version": build.tool_version}]},
        "component": {"type": "container", "name": build.id, "version": digest},
    }
    head = {"bomFormat": "CycloneDX", "specVersion": "1.5", "version": 1, "metadata": metadata}
    return json.dumps(head | {"components": list(components.values())}).encode()


def _purl(kind: str, name: str, version: str, distribution: str) -> PackageURL:
    if kind.startswith("conda"):
        number, _, build = version.partition("=")
        return PackageURL("conda", None, name, number, {"build": build, "channel": "conda-forge"})
    return PackageURL("deb", distribution, name, version) if kind == "apt" else PackageURL("pypi", None, name, version)
