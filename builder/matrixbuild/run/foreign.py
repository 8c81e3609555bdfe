"""`verify`: the same checks in an environment that already exists."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..checks.catalogue import BUILD
from ..engine import registry
from ..engine.apptainer import open_sif
from ..engine.container import Container
from ..engine.host import Host
from ..engine.task import Place
from ..errors import InputError, MachineError, MatrixbuildError
from ..files import digest, file_digest
from ..matrix.model import Combination
from ..records.model import Keys, Subject
from ..versions import major, pasted_version, series
from .attempt import Attempt
from .checker import Checker, Outcome
from .session import Session
from .site import Foreign, Site, ask

_NEEDED = {"torch": "torch that imports", "cuda": "nvcc", "gcc": "C++ compiler"}


@dataclass(frozen=True)
class Target:
    image: str | None = None  # Without one, this machine.
    python: str | None = None
    name: str | None = None


def verify(session: Session, target: Target) -> Outcome:
    with _open(session, target) as (place, subject):
        measured = measure_foreign(session, place, target.image or "This environment")
        require_compilers(measured["versions"], target.image or measured["python"], _NEEDED)
        combination = _combination(measured["versions"])
        with session.turn_with(combination.id):
            return Checker(session).check(_site(session, place, subject, combination, measured), {})


def this_machine(python: str | None) -> Place:
    program = python and shutil.which(python)
    if python and not program:
        raise InputError(f"--python {python} is not a program.")
    return Foreign(Host(), program and os.path.abspath(program))  # noqa: PTH100  A venv's Python is a link.


@contextmanager
def _open(session: Session, target: Target) -> Iterator[tuple[Place, Subject]]:
    def subject(kind: Literal["host", "image"], name: str | None, content: str | None) -> Subject:
        return Subject(kind, target.name or name, content)

    if target.image is None:
        yield this_machine(target.python), subject("host", None, None)
    elif target.image.endswith(".sif"):
        file = Path(target.image)
        with open_sif(file, session.options.cache, session.progress.notice) as place:
            yield Foreign(place, target.python), subject("image", file.name, file_digest(file))
    else:
        image = session.engine.image(target.image)
        if image is None and session.options.offline:
            raise MachineError(f"{target.image} is not on this engine, and --offline forbids pulling it.")
        image = image or registry.ensure(session.engine, target.image, "Check the name, and `docker login`.")
        container = Foreign(Container(session.engine, image.id), target.python)
        yield container, subject("image", session.scrub(target.image), image.content)


def measure_foreign(session: Session, place: Place, what: str) -> dict[str, Any]:
    lines: list[str] = []
    exit, measured = ask(session, place, "measure.py", lines.append, timeout_seconds=900)
    if exit.code:
        raise MachineError(f"{what} could not be measured. It needs sh and Python 3.7 or later: {' '.join(lines[-3:])}")
    if "torch" not in measured["versions"]:
        for line in lines[-1:]:
            session.progress.notice(line)
    return dict(measured)


def require_compilers(versions: dict[str, str], what: str, axes: Iterable[str]) -> None:
    if missing := [_NEEDED[axis] for axis in axes if axis not in versions]:
        raise MatrixbuildError(
            f"{what} has no {' and no '.join(missing)}, so it cannot compile an extension. Activate the "
            f"environment, or give --python or CUDA_HOME. `matrixbuild doctor` says more."
        )


def _combination(versions: dict[str, str]) -> Combination:
    torch = pasted_version("cuda", versions["torch"])
    return Combination(series(versions["python"]), str(major(versions["gcc"])), series(versions["cuda"]), torch)


def _site(session: Session, place: Place, given: Subject, combination: Combination, measured: dict[str, Any]) -> Site:
    versions, packages = measured["versions"], measured["packages"]
    # Not the machine's name: a cluster's nodes share one environment, and records get published.
    name = given.name or f"{Path(measured['prefix']).name}-{digest([measured['prefix'], versions.get('os')])[:6]}"
    keys = Keys(image=digest([given.content, versions, packages]), compiler_inputs=measured["compiler_inputs"])
    subject = Subject(given.kind, name, given.content or digest([keys.image, keys.compiler_inputs]))
    session.progress.notice(f"Checking {subject.kind} {name}, with {measured['python']}.")
    attempt = Attempt(session, "measure", BUILD, "build", combination=combination, base=None, subject=subject)
    earlier = session.newest(lambda each: each.phase == "build" and each.configuration == attempt.configuration)
    if earlier and (earlier.subject, earlier.keys) == (subject, keys):
        return Site(name, place, attempt.reuse(earlier))
    return Site(name, place, attempt.finish("built", keys=keys, versions=versions, packages=packages))
