"""The states that the report page shows, and which of them a result has for the owner of one kind of GPU."""

from collections.abc import Sequence
from typing import NamedTuple

from ..checks.model import Check
from ..compat.facts import Facts
from ..compat.knowledge import has_machine_code
from ..compat.obstacles import age_obstacle
from ..records.model import PASSES, Gpu, Record
from ..records.status import NOT_RUN, UNFIT_ARCHITECTURE, Row
from ..util.versions import runs_on


class State(NamedTuple):
    label: str
    sign: str
    meaning: str


SIGNS = {
    "verified": "\u2714\u2714",
    "compiled": "\u2714",
    "failed": "\u2718",
    "error": "!",
    "unsupported": "\u2205",
    "not-run": "\u2026",
}
MEANINGS = {
    "verified": "It ran on the named GPU and gave the right numbers.",
    "compiled": "It passed every test that needs no GPU, for the architectures listed. No kernel ran.",
    "failed": "The combination is at fault.",
    "error": "The machine was at fault, so there is no verdict.",
    "unsupported": "The check does not apply.",
    "not-run": "There is no record.",
}
# A record's statuses, and what the page tells apart beyond them.
STATES = {name: State(name.replace("-", " "), SIGNS[name], MEANINGS[name]) for name in SIGNS} | {
    "blocked": State("blocked", SIGNS["failed"], "The image or its toolchain failed, so the check could not start."),
}
STATES_FOR_A_GPU = {
    "ptx": State("PTX only", "\u2248", "It holds no machine code for your GPU, but PTX that a driver can translate."),
    "no-code": State("no code", "\u2013", "It compiled, but for other GPUs. Build it again for yours."),
    "prebuilt": State("not known", "?", "It loads, but no record says which GPUs its code is for."),
    "unfit": State("cannot run", SIGNS["unsupported"], "This torch or CUDA cannot run on your GPU."),
}
TERMS = {
    "nvidia": "Built on NVIDIA's nvidia/cuda image.",
    "portable": "Built on Debian, with the CUDA toolkit from Debian or conda-forge. It says nothing of nvidia/cuda.",
    "custom": "Built on the named image, in place of nvidia/cuda.",
    "image": "Checked in an image that matrixbuild did not build.",
    "host": "Checked in a machine's own Python, with no container.",
    "full": "The image with the checked wheels installed.",
    "pristine": "The source as it was released, with no patch or repair.",
    "sanitize": "Run under NVIDIA's compute-sanitizer.",
    "patched": "matrixbuild patched the source first, so this says nothing of the source as released.",
    "light headers": "Only the torch headers that it uses were compiled, so pip's own build may still fail.",
    "repaired": "matrixbuild edited the source for these versions first.",
    "stale": "The recipe, the check or the image has changed since this run. Today's result may differ.",
    "7.5+PTX": "Machine code for GPUs of architecture 7.5, and PTX, which the driver of a newer GPU can translate.",
}


# How near each state comes to an answer. A cell shows only its nearest results.
_NEARNESS = {"verified": 3, "unfit": 3, "compiled": 2, "ptx": 1}


class Answer(NamedTuple):
    state: str
    text: str = ""


def state_of(row: Row) -> str:
    if row.blocker:
        return "blocked" if row.blocker.status == "failed" else "error"
    return row.status


def answers(rows: Sequence[Row], arch: str, check: Check | None, facts: Facts) -> list[Answer | None]:
    """For the results of one cell. None where another of them says more of this GPU. A failure always shows."""
    found = [_answer(row, arch, check, facts) for row in rows]
    if len(rows) == 1:
        return [*found]
    nearness = [_nearness(row, answer, arch) for row, answer in zip(rows, found, strict=True)]
    return [
        answer if answer.state in ("failed", "blocked") or near == max(nearness) else None
        for answer, near in zip(found, nearness, strict=True)
    ]


def _nearness(row: Row, answer: Answer, arch: str) -> int:
    failed_on_it = answer.state == "failed" and row.record and row.record.gpu and row.record.gpu.arch == arch
    return _NEARNESS.get("verified" if failed_on_it else answer.state, 0)


def _answer(row: Row, arch: str, check: Check | None, facts: Facts) -> Answer:
    basis = row.basis
    if basis is None:
        return Answer(NOT_RUN)
    if basis.gpu and basis.gpu.arch == arch:
        if basis.cause in UNFIT_ARCHITECTURE:
            return Answer("unfit", basis.message or "")
        if basis.status != "compiled":
            return Answer(state_of(row), f"This is from {basis.gpu.name}, which has your GPU's architecture.")
    elif basis.gpu and (basis.status not in PASSES or (check and check.leader)):
        return Answer(NOT_RUN, f"It has been tried on {basis.gpu.name}, which says nothing of your GPU.")
    if basis.status in PASSES:
        return _answer_of_a_pass(basis, arch, check, facts)
    if basis.cause == "arch-unsupported" and basis.archs and not any(runs_on(each, arch) for each in basis.archs):
        return Answer(NOT_RUN, "This build was for other GPUs, and failed for that reason.")
    return Answer(state_of(row))


def _answer_of_a_pass(record: Record, arch: str, check: Check | None, facts: Facts) -> Answer:
    if check and check.definition.gpu == "never":
        return Answer("compiled", "This check uses no GPU.")
    versions = record.versions
    if check and check.definition.isolated:
        versions = {axis: version for axis, version in versions.items() if not axis.startswith("torch")}
    if obstacle := age_obstacle(Gpu("yours", arch, driver=""), versions, facts):
        return Answer("unfit", obstacle.message)
    if has_machine_code(record.archs, arch):
        return Answer("compiled", "It holds machine code for your GPU. It has not been shown to run on one.")
    if any(runs_on(each, arch) for each in record.archs):
        untried = "That takes a driver as new as this CUDA, and has not been tried."
        return Answer("ptx", f"{STATES_FOR_A_GPU['ptx'].meaning} {untried}")
    state = "no-code" if record.archs else "prebuilt"
    return Answer(state, STATES_FOR_A_GPU[state].meaning)
