"""Running a probe under compute-sanitizer, and reading what it reports."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...diagnose.verdict import Verdict, named

COMMAND = (
    "compute-sanitizer",
    *("--tool", "memcheck", "--target-processes", "all"),
    *("--report-api-errors", "no"),  # torch provokes and handles those on purpose.
    *("--launch-timeout", "0"),  # By default it gives up on a program that is slow to reach CUDA.
)
# Inside one of torch's large cached blocks, a stray address would look valid.
VARIABLES = {"PYTORCH_NO_CUDA_MEMORY_CACHING": "1"}
CLEAN = "compute-sanitizer's memcheck found no error"

_MARK = "========="
_ACCESS = re.compile(
    r"^(?P<what>Invalid .*)\n"
    r"at (?:0x\w+ in )?(?P<kernel>.*?)(?:\+0x\w+.*)?\n"
    r"by thread (?P<thread>\(.*?\)) in block (?P<block>\(.*?\))",
    re.MULTILINE,
)
_SUMMARY = re.compile(r"^ERROR SUMMARY: (\d+) error", re.MULTILINE)


def objection(log: Sequence[str], died: bool = False) -> Verdict | None:
    """None only if the sanitizer itself says that it found nothing, in a probe that ran to its end."""
    own = [line.partition(_MARK)[2].strip() for line in log if _MARK in line]
    report = "\n".join(own)
    if access := _ACCESS.search(report):
        message = (
            f"{access['what']} in {access['kernel'][:300]}, by thread {access['thread']} in block {access['block']}."
        )
        first = report.count("\n", 0, access.start())
        verdict = named("illegal-address", message, own[first : first + 5])
        return replace(verdict, fix="Fix that kernel. Compiled with -lineinfo, the report names its line too.")
    counts = _SUMMARY.findall(report)
    if not counts or re.search(r"^(Internal Sanitizer )?Error: (?!process didn't terminate)", report, re.MULTILINE):
        return named("sanitizer-unusable", "compute-sanitizer did not watch the probe.", own or log)
    total = sum(map(int, counts))
    if total:
        return named("unknown", f"compute-sanitizer's error count is {total}.", own)
    return (
        named("sanitizer-unusable", "The probe died under compute-sanitizer, which saw no fault.", log)
        if died
        else None
    )
