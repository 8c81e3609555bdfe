"""Fills the cache for a `verify` that will have no network."""

from .carried import carried_packages
from .foreign import measure_foreign, require_compilers, this_machine
from .session import Session


def prefetch(session: Session, versions: dict[str, str]) -> None:
    """Without versions, for the current environment. It may be on a login node that has no nvcc."""
    if not versions:
        measured = measure_foreign(session, this_machine(None), "This environment")
        versions = measured["versions"]
        require_compilers(versions, measured["python"], ("torch",))
        versions = {"cuda": versions.get("torch_cuda", "")} | versions
    for check in session.workspace.checks.values():
        fitted = check.fit(versions, None)
        if (check.leader or check).name not in session.options.checks or fitted.unsupported:
            continue
        session.progress.step(check.name, "fetch")
        if check.definition.build:
            session.sources.fetch(fitted)
        carried_packages(session, fitted, versions["python"], ())
        session.progress.outcome(check.name, "fetch", "done")
