"""Fetches, reads and plans the project that --project or a matrix file names."""

import os
from dataclasses import replace
from functools import partial

from ..matrix.model import NamedProject
from ..project.checkout import Checkout, check_out, is_url
from ..project.plan import ProjectPlan
from ..project.read import read_project
from ..project.versions import Chooser
from ..util.files import default_cache
from ..workspace.folder import Workspace
from .scope import Scope, for_this_machine, read_all_archs


def plan_project(named: NamedProject, workspace: Workspace, scope: Scope, keep_clone: bool = True) -> ProjectPlan:
    checkout, versions = fetch_project(named, workspace, scope, keep_clone), scope.versions
    extras = [name.strip() for each in scope.extras for name in each.split(",")]
    read = partial(read_project, checkout.folder, versions.python, scope.entries or named.entry_points, extras)
    project = read(versions.software)
    if not any(versions.gpu):
        cards = tuple(arch.removesuffix("+PTX").rstrip("af") for arch in read_all_archs(scope.archs))
        versions = replace(versions, gpu=cards) if cards else for_this_machine(versions)
    date = checkout.date.date() if checkout.date else None
    chooser = Chooser(
        project, workspace.knowledge, versions.software, list(filter(None, versions.gpu)), versions.driver, date
    )
    return replace(ProjectPlan.first(named, checkout, chooser, repair=not scope.pristine), read_for=read)


def fetch_project(named: NamedProject, workspace: Workspace, scope: Scope, keep_clone: bool = True) -> Checkout:
    """A clone that is kept lies where `clean` leaves it alone, since people work in it."""
    place, root = named.place, workspace.root
    clones = root / "checkouts" if keep_clone else default_cache() / "projects"
    if not is_url(place):
        return check_out(place and str(root / os.path.expanduser(place)), named.ref, clones)  # noqa: PTH111
    network = scope.network.checked()
    with network.ca_file() as ca:
        return check_out(place, named.ref, clones, network.variables() | {"GIT_SSL_CAINFO": str(ca)})
