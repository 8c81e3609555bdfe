"""Files kept in a registry, as OCI artifacts."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .repository import INDEX, MANIFEST, Manifest, Repository, sha256

TITLE = "org.opencontainers.image.title"
EMPTY = {"mediaType": "application/vnd.oci.empty.v1+json", "digest": sha256(b"{}"), "size": 2}


def upload(repository: Repository, kind: str, files: Mapping[str, bytes], subject: Manifest | None = None) -> Manifest:
    """By digest only: nothing points at it until it is tagged."""
    for data in (b"{}", *files.values()):
        repository.put_blob(data)
    layers = [
        {
            "mediaType": kind if name.endswith(".json") else "application/octet-stream",
            "digest": sha256(data),
            "size": len(data),
            "annotations": {TITLE: name},
        }
        for name, data in files.items()
    ]
    body = {"schemaVersion": 2, "mediaType": MANIFEST, "artifactType": kind, "config": EMPTY, "layers": layers}
    manifest = Manifest(MANIFEST, json.dumps(body | ({"subject": subject.descriptor} if subject else {})).encode())
    repository.put_manifest(manifest)
    return manifest


def download(repository: Repository, reference: str, wanted: Callable[[str], bool] = bool) -> dict[str, bytes]:
    manifest = repository.manifest(reference)
    layers = manifest.body.get("layers", []) if manifest else []
    named = {layer.get("annotations", {}).get(TITLE, ""): layer["digest"] for layer in layers}
    return {name: repository.blob(digest) for name, digest in named.items() if wanted(name)}


def referrers_tag(digest: str) -> str:
    return digest.replace(":", "-")


def referrers_index(repository: Repository, image: Manifest, attached: Sequence[Manifest]) -> Manifest:
    """What stands in for the referrers API where a registry lacks it. Others' entries, such as signatures, stay."""
    entries = [each.descriptor | {"artifactType": each.body["artifactType"]} for each in attached]
    own = {entry["artifactType"] for entry in entries}
    earlier = repository.manifest(referrers_tag(image.digest))
    others: list[Any] = earlier.body.get("manifests", []) if earlier else []
    body = {"schemaVersion": 2, "mediaType": INDEX}
    body["manifests"] = [*(each for each in others if each.get("artifactType") not in own), *entries]
    return Manifest(INDEX, json.dumps(body).encode())
