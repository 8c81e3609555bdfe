"""A CycloneDX bill of materials, from the packages that were measured inside an image."""

import json
import re
from typing import Any

from packageurl import PackageURL

from ..records.model import APT_SOURCES, Record

KIND = "application/vnd.cyclonedx+json"


def sbom(build: Record, digest: str) -> bytes:
    distribution, release = _system(build.versions.get("os") or "linux")
    sources = build.packages.get(APT_SOURCES, {})
    components = {
        url.to_string(): _component(name, url, sources.get(name) if kind == "apt" else None)
        for kind, packages in build.packages.items()
        for name, version in packages.items()
        if kind != APT_SOURCES and (url := _purl(kind, name, version, distribution, release))
    }
    # These lie in /usr/local/cuda as plain files, where no package manager may know of them.
    for name in ("cuda", "cudnn"):
        if version := build.versions.get(name):
            components[name] = {"type": "library", "name": name, "version": version}
    components["os"] = _system_component(distribution, release)
    metadata: dict[str, Any] = {
        "timestamp": build.time.isoformat(),
        "tools": {"components": [{"type": "application", "name": "matrixbuild", "version": build.tool_version}]},
        "component": {"type": "container", "name": build.id, "version": digest},
    }
    head = {"bomFormat": "CycloneDX", "specVersion": "1.5", "version": 1, "metadata": metadata}
    return json.dumps(head | {"components": [{"bom-ref": key, **each} for key, each in components.items()]}).encode()


def _component(name: str, url: PackageURL, source: str | None) -> dict[str, Any]:
    """`source` is as dpkg gives it: `glibc`, or with a version of its own, `util-linux (2.38.1-5)`."""
    component = {"type": "library", "name": name, "version": url.version, "purl": url.to_string()}
    if not source:
        return component
    # Syft and Grype read the qualifier. Trivy reads the properties.
    source_name, _, own_version = source.rstrip(")").partition(" (")
    upstream = f"{source_name}@{own_version}" if own_version else source_name
    known = {"SrcName": source_name, "SrcVersion": own_version or url.version}
    return component | {
        "purl": url._replace(qualifiers={**url.qualifiers, "upstream": upstream}).to_string(),
        "properties": [{"name": f"aquasecurity:trivy:{key}", "value": value} for key, value in known.items()],
    }


def _system(pretty_name: str) -> tuple[str, str]:
    """As advisories name it: debian 12, ubuntu 22.04. Debian's testing has no number."""
    release = re.search(r"\b[0-9]+(\.[0-9]{2})?\b", pretty_name)
    return pretty_name.split()[0].lower(), release[0] if release else ""


def _system_component(distribution: str, release: str) -> dict[str, Any]:
    """Without it, a scanner cannot tell which advisories apply, and skips the system's packages."""
    # Trivy reads the name and version. Syft and Grype read the properties.
    known = {"id": distribution, "versionID": release}
    properties = [{"name": f"syft:distro:{name}", "value": value} for name, value in known.items() if value]
    return {"type": "operating-system", "name": distribution, "version": release, "properties": properties}


def _purl(kind: str, name: str, version: str, distribution: str, release: str) -> PackageURL:
    if kind.startswith("conda"):
        number, _, build = version.partition("=")
        return PackageURL("conda", None, name, number, {"build": build, "channel": "conda-forge"})
    if kind == "apt":
        return PackageURL(
            "deb", distribution, name, version, {"distro": f"{distribution}-{release}"} if release else {}
        )
    return PackageURL("pypi", None, name, version)
