"""Whether there is a GPU to probe on."""

import re

from msgspec import convert

from ..records.model import Gpu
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
