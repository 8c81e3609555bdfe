"""Why a GPU or its driver cannot run what was built."""

import re
from collections.abc import Mapping, Sequence

from ..records.model import Gpu
from ..versions import below, major, numbers, read_arch, runs_on
from .facts import Facts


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
