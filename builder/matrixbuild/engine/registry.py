"""Asking a registry about an image, and pulling it."""

import re
from typing import Literal

from docker.errors import APIError

from ..errors import MachineError
from ..retry import retrying
from .client import Engine, Image, engine_faults

Presence = Literal["present", "gone", "no-registry"]
BASE_ADVICE = "Set --registry-mirror, or use --base portable, which needs no registry."

_GONE = re.compile(r"manifest unknown|manifest for \S+ not found|: not found|name unknown", re.IGNORECASE)
# A time-out is not here: a slow registry is still a registry.
_NO_REGISTRY = re.compile(r"no such host|network is unreachable|no route to host|connection refused")


def presence(engine: Engine, reference: str) -> Presence:
    return "present" if engine.image(reference) else retrying()(_ask, engine, reference)


def _ask(engine: Engine, reference: str) -> Presence:
    with engine_faults():
        try:
            engine.client.api.inspect_distribution(reference)
        except APIError as error:
            detail = str(error.explanation)
            if _NO_REGISTRY.search(detail):
                return "no-registry"
            if _GONE.search(detail):
                return "gone"
            raise _registry_fault(reference, detail, BASE_ADVICE) from error
    return "present"


def ensure(engine: Engine, reference: str, advice: str = BASE_ADVICE) -> Image:
    return engine.image(reference) or retrying()(_pull, engine, reference, advice)


def _pull(engine: Engine, reference: str, advice: str) -> Image:
    with engine_faults():
        try:
            # A failed pull raises nothing: its error is one line of the stream.
            stream = engine.client.api.pull(reference, stream=True, decode=True)
            errors = [str(line.get("error") or line["errorDetail"]) for line in stream if "errorDetail" in line]
        except APIError as error:
            errors = [str(error.explanation)]
    image = engine.image(reference)
    if errors or image is None:
        raise _registry_fault(reference, " ".join(errors), advice)
    return image


def _registry_fault(reference: str, detail: str, advice: str) -> MachineError:
    cause = "base-image-missing" if _GONE.search(detail) else "disk-full" if "no space" in detail else "network"
    return MachineError(f"Cannot get {reference}: {detail}. {advice}", cause)
