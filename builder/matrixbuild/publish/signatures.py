"""What a signed release states, and how `pull` holds it to that.

Each image is signed together with its entry. So signing a catalogue vouches for no entry that was only carried over
from the last one, which anyone who can write to the registry may have edited.
"""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct

from ..util.errors import MachineError
from .catalogue import FILE, Catalogue, Entry
from .cosign import Signer, Unproven, Verifier
from .repository import sha256


class _Claim(Struct):
    entry: Entry


class _ImageStatement(Struct):
    predicate: _Claim


def _statement(subjects: Mapping[str, str], predicate: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [
            {"name": name, "digest": {"sha256": digest.removeprefix("sha256:")}} for name, digest in subjects.items()
        ],
        "predicateType": "https://sigstore.dev/cosign/sign/v1",  # As `cosign sign` has it.
        "predicate": predicate,
    }


def sign_image(signer: Signer, entry: Entry, beside: Mapping[str, str]) -> bytes:
    """`beside` has the hash of each file that belongs to the image: its evidence and its wheels."""
    return signer.sign(_statement({entry.tag: entry.digest, **beside}, msgspec.to_builtins(_Claim(entry))))


def sign_catalogue(signer: Signer, data: bytes) -> bytes:
    return signer.sign(_statement({FILE: sha256(data)}, {}))


def verify_catalogue(verifier: Verifier, catalogue: Catalogue) -> None:
    what = f"the catalogue of {catalogue.repository.address}"
    if not catalogue.is_signed(FILE):
        raise Unproven(f"Refused {what}: it is not signed." if catalogue.data else "Nothing is published there.")
    verifier.statement(what, catalogue.data, catalogue.signature(FILE))


def verify_image(verifier: Verifier, catalogue: Catalogue, entry: Entry) -> None:
    """The engine then holds each layer to this manifest."""
    manifest = catalogue.repository.manifest(entry.digest)
    if manifest is None:
        raise MachineError(f"{catalogue.repository.address} has lost {entry.digest}.", "registry")
    stated = verifier.statement(entry.tag, manifest.data, catalogue.signature(entry.tag))
    try:
        is_as_signed = msgspec.json.decode(stated, type=_ImageStatement).predicate.entry == entry
    except msgspec.MsgspecError:
        is_as_signed = False
    if not is_as_signed:
        raise Unproven(f"Refused {entry.tag}: its entry in the catalogue differs from the signed one.")
