"""Whether there is a GPU, and whether an image can use it."""

import re
from collections.abc import Mapping, Sequence

from msgspec import convert

from ..compat.facts import Facts
from ..records.model import Gpu
from ..versions import below, major, numbers, read_arch, runs_on
from .session import Session
from .site import Site, ask

_NO_DRIVER = re.compile(r"could not select device driver|no known GPU vendor|libcuda.so.1: cannot open")


def find_gpu(session: Session, site: Site) -> Gpu | None:
    lines: list[str] = []
    # An old driver is to be reported as such, not to look like no GPU.
    lenient = {"NVIDIA_DISABLE_REQUIRE": "true"}
    _, found = ask(session, site.place, "find_gpu.py", lines.append, environment=lenient, gpu=True, timeout_seconds=120)
    if found:
        return convert(found, Gpu)
    why = "" if _NO_DRIVER.search(" ".join(lines)) else f" ({' '.join(lines[-1:])[:300]})"
    session.progress.notice(f"There is no GPU to use{why}, so checks can reach `compiled` but not `verified`.")
    if session.options.sanitize:
        session.progress.notice("--sanitize needs a GPU, so nothing is sanitized.")
    return None


def driver_obstacle(driver: str, versions: Mapping[str, str], facts: Facts) -> tuple[str, str] | None:
    for cuda in filter(None, (versions.get("cuda"), versions.get("torch_cuda"))):
        least = facts.least_drivers.get(major(cuda))
        if least and below(driver, least):
            return "driver-too-old", f"CUDA {major(cuda)} needs driver {least}, and this machine has {driver}."
    return None


def obstacle(gpu: Gpu, archs: Sequence[str], versions: Mapping[str, str], facts: Facts) -> tuple[str, str] | None:
    """Why this GPU cannot test the image, as a cause and a message. That is no fault of the combination."""
    if reason := driver_obstacle(gpu.driver, versions, facts):
        return reason
    in_torch = [numbers(read_arch(flag)) for flag in re.findall(r"sm_\d+", versions.get("torch_archs", ""))]
    if in_torch and numbers(gpu.arch) < min(in_torch):
        return "gpu-too-old", f"This torch has no code for a GPU as old as {gpu.name} ({gpu.arch})."
    if archs and not any(runs_on(arch, gpu.arch) for arch in archs):
        return ("arch-not-built", f"Code for {', '.join(archs)} does not run on {gpu.name}. Add --arch {gpu.arch}.")
    return None
