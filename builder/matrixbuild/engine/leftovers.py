"""What matrixbuild has left on an engine, told apart from everything else there."""

import os
import re
import socket
from collections.abc import Callable, Collection
from typing import NamedTuple

import psutil

from ..records.artifacts import CHECK_REPOSITORY, REPOSITORIES
from ..util.files import SHIPPED
from .bootstrap import root_reference
from .protocol import LABEL, WholeEngine

PID_LABEL, OWNER_LABEL = "matrixbuild.pid", "matrixbuild.owner"
TOOLS_STEP = "/setup/tools.sh"  # Its stage is in no image, yet every build needs it.
_SCRIPTS = "|".join(re.escape(path.name) for path in (SHIPPED / "templates/setup").glob("*.sh"))
OWN_STEP = re.compile(rf"sh /setup/({_SCRIPTS})|ln -s /opt/conda/lib/libtorch_python\.so|ln -s /opt/gcc/lib/libstdc")


def owner(pid: int) -> str:
    """Tells a process from a later one with its number, and from one on another machine."""
    process = psutil.Process(pid)
    return f"{socket.gethostname()} {round(process.create_time() - psutil.boot_time())}"


def own_labels() -> dict[str, str]:
    return {PID_LABEL: str(os.getpid()), OWNER_LABEL: owner(os.getpid())}


def orphaned_containers(engine: WholeEngine) -> list[str]:
    """Those of runs on this machine that were killed outright."""
    return [id for id, labels in engine.labelled_containers(OWNER_LABEL).items() if _is_orphan(labels)]


def _is_orphan(labels: dict[str, str]) -> bool:
    if labels[OWNER_LABEL].rpartition(" ")[0] != socket.gethostname():
        return False
    try:
        pid = int(labels[PID_LABEL])
        return owner(pid) != labels[OWNER_LABEL] or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def remove_containers(engine: WholeEngine, ids: Collection[str]) -> None:
    for id in ids:
        engine.remove_container(id)


class LabelledImage(NamedTuple):
    reference: str  # A tag, or the id of an image that has none.
    id: str  # Of its combination.
    content: str
    is_tagged: bool


def labelled_images(engine: WholeEngine, wanted: Callable[[str], bool], tags: Collection[str]) -> list[LabelledImage]:
    """Those with one of these tags, one that matrixbuild would give, or none.

    The label proves nothing alone: a user's FROM inherits it.
    """
    found = []
    for entry in engine.listed(label=LABEL):
        id, named = entry["Labels"][LABEL], [tag for tag in entry.get("RepoTags") or () if tag != "<none>:<none>"]
        own = [tag for tag in named if tag in tags or _is_own_tag(tag, id)]
        # An untagged one with a digest is what `pull` fetched for the user.
        is_untagged = not named and not entry.get("RepoDigests")
        if wanted(id) and (own or is_untagged) and (image := engine.image(entry["Id"])):
            found += [LabelledImage(reference, id, image.content, bool(own)) for reference in own or [image.id]]
    return found


def _is_own_tag(tag: str, id: str) -> bool:
    image = rf"(?:{'|'.join(REPOSITORIES.values())}):{re.escape(id)}(-full(-[0-9a-f]{{8}})?)?"
    return bool(re.fullmatch(rf"{image}|{CHECK_REPOSITORY}:[0-9a-f]{{24}}", tag))


def bootstrapped_roots(engine: WholeEngine) -> list[str]:
    listed = engine.listed(reference=root_reference("").rstrip(":"))
    return [tag for entry in listed for tag in entry["RepoTags"] if tag.startswith(root_reference(""))]
