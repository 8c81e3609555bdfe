"""The few lines that end a project's run: whether it starts, what was changed, what is wrong, and what to type."""

import os
import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from ..records.model import EntryResult, Record
from ..repair.summary import Repair
from ..util.findings import Finding

LACKS_SYSTEM_PACKAGE = re.compile(r"The prefix lacks the system package (\S+):")


def entry_lines(start: Record) -> Iterator[str]:
    needed = [each for each in start.entry_points if not each.is_optional]
    count = sum(each.starts for each in needed)
    where = " in a patched copy" if start.patches else ""
    yield f"{count} of {len(needed)} entry point{'s start' if len(needed) != 1 else ' starts'}{where}:"
    width = max((len(each.command) for each in start.entry_points), default=0)
    for entry in start.entry_points:
        yield f"  {entry.command:{width}}  {_state(entry)}{' (optional)' if entry.is_optional else ''}"


def _state(entry: EntryResult) -> str:
    if not entry.starts:
        return "fails at " + next(each.place or entry.path for each in entry.problems if each.severity == "error")
    passed = "--help works" if entry.reached == "--help" else "its imports work"
    return f"{passed}, then it needs {entry.stopped_for}" if entry.stopped_for else passed


def change_lines(written: Sequence[Repair], findings: Sequence[Finding], added: Sequence[str]) -> Iterator[str]:
    if written:
        names = ", ".join(dict.fromkeys(each.name for each in written))
        yield f"Edited {len({each.file for each in written})} file(s) of the checkout ({names}). `git diff` shows them."
    if added:
        yield f"Added {', '.join(added)}, which the code or its extensions need."
    moves = [each for each in findings if each.cause.endswith(("-relaxed", "-held-back"))]
    # A package may have moved twice, and only its last move tells what the image has.
    last = {
        each.message if each.cause.endswith("-held-back") else re.split(r"[^\w.-]", each.message)[0]: each
        for each in moves
    }
    yield from (_first_sentence(each.message) for each in last.values())


def ported_dependency_lines(ported: Collection[str], records: Iterable[Record]) -> Iterator[str]:
    """`ported` names the checks that build a dependency only so that it gets the ports."""
    for name, repairs in {
        each.check: each.repairs for each in records if each.check in ported and each.repairs
    }.items():
        yield f"Ported the dependency {name} ({', '.join(dict.fromkeys(each.name for each in repairs))})."


def problem_lines(start: Record | None, findings: Sequence[Finding]) -> Iterator[str]:
    entries = [each for each in start.entry_points if not each.is_optional] if start else []
    problems = {(each.place, each.message): each for entry in entries for each in entry.problems}
    for problem in sorted(problems.values(), key=lambda each: each.severity):
        yield f"{problem.severity}: {problem.place}: {problem.message}"
    for finding in _with_system_packages_as_one([each for each in findings if each.severity != "note"]):
        said = f"{_first_sentence(finding.message)} The log of `start` has the installer's reason."
        yield f"{finding.severity}: {said if 'is left out. ' in finding.message else finding.message} {finding.fix}"


def _with_system_packages_as_one(findings: Sequence[Finding]) -> list[Finding]:
    """A Dockerfile may list dozens that conda-forge lacks, and they would bury the other warnings."""
    lacking = {each: found[1] for each in findings if (found := LACKS_SYSTEM_PACKAGE.match(each.message))}
    if len(lacking) < 2:
        return list(findings)
    names = ", ".join(lacking.values())
    message = f"The prefix lacks these Debian packages, because conda-forge has none that fits: {names}."
    together = Finding("apt-package-left-out", message, "If one is needed, ask an administrator to install it.")
    return [*(each for each in findings if each not in lacking), together]


def without_outdated(findings: Sequence[Finding], modules: Collection[str]) -> list[Finding]:
    """Drops the failed imports that lacked only one of `modules`, which extensions have provided since."""
    missing = tuple(f"No module named '{each.partition('.')[0]}'" for each in modules)
    return [
        each
        for each in findings
        if each.cause != "package-does-not-import" or not any(text in each.message for text in missing)
    ]


def _first_sentence(message: str) -> str:
    """The installer's own words follow it, and the record has those."""
    return re.split(r"(?<=[\w`)]\.) (?=\w)", message, maxsplit=1)[0]


def next_steps(start: Record | None, checkout: Path, patch: Path | None, place: str) -> Iterator[str]:
    if patch:
        yield "Your folder was not changed, so it does not start yet. Apply the patch, or run again with --write:"
        yield f"  patch -p1 -d {shlex.quote(os.path.relpath(checkout))} < {shlex.quote(os.path.relpath(patch))}"
    working = [each for each in start.entry_points if each.starts] if start else []
    if entry := max(
        working,
        key=lambda each: (not each.is_optional, each.reached == "--help", bool(re.search("train|main", each.path))),
        default=None,
    ):
        command = entry.command + (" --help" if entry.reached == "--help" else "")
        yield f"To {'run it then' if patch else 'run it'}:"
        yield f"  matrixbuild shell -- {shlex.join(['sh', '-c', command]) if command.startswith('cd ') else command}"
    else:
        yield f"To work in the {place}:"
        yield "  matrixbuild shell"
