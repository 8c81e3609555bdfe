"""The answers of `explain` and `solve`, as text and as JSON."""

import shlex
from collections.abc import Sequence
from typing import Any

from ..checks.known import packages_without_checks
from ..compat.explain import Explanation
from ..compat.facts import Facts
from ..compat.knowledge import IsStale, cite
from ..compat.nearest import Candidate
from ..compat.query import Reason, listing
from ..compat.rules.gpus import driver_needed
from ..compat.solve import Solution
from ..records.model import Record
from ..util.logins import hide_logins

CITED_AT_MOST = 6
STALE = "A stale record was made with a Dockerfile, patch or probe that has changed since. `matrixbuild run` renews it."


def _record_json(record: Record, is_stale: IsStale) -> dict[str, Any]:
    own = {key: getattr(record, key) for key in ("id", "check", "status", "cause", "archs", "time")}
    return own | {
        "base": record.base and record.base.kind,
        "gpu": record.gpu and record.gpu.name,
        "patches": [*record.patches],
        "headers": record.headers,
        "stale": is_stale(record),
    }


def _reason_lines(reason: Reason) -> list[str]:
    return [
        f"{reason.verdict} ({reason.cause}): {reason.message}",
        f"  fix: {reason.fix}",
        f"  {reason.basis}: {reason.source}",
    ]


def _flags(change: dict[str, Any]) -> str:
    parts = (
        f"--arch {','.join(value)}" if axis == "archs" else f"--{axis.replace('_', '-')} {value}"
        for axis, value in change.items()
    )
    return " ".join(parts)


def explanation_json(explanation: Explanation) -> dict[str, Any]:
    return {
        "verdict": explanation.verdict,
        "basis": explanation.basis,
        "reasons": [vars(reason) for reason in explanation.reasons],
        "change": explanation.change,
        "notes": explanation.notes,
        "records": [_record_json(record, explanation.is_stale) for record in explanation.records],
    }


def explanation_text(explanation: Explanation) -> str:
    basis = "shown by a run" if explanation.basis == "record" else "predicted by rules, not proven by a run"
    records, is_stale = explanation.records[-CITED_AT_MOST:], explanation.is_stale
    has_stale = any(map(is_stale, explanation.records))
    if has_stale and explanation.basis == "record":
        basis += ", with stale records"
    change = [f"The smallest change that works: {_flags(explanation.change)}"] if explanation.change else []
    blocks = [
        [f"{explanation.verdict} ({basis})"],
        [line for reason in explanation.reasons for line in _reason_lines(reason)],
        change + explanation.notes,
        ["Records with these versions:", *(f"  {cite(record, is_stale)}" for record in records)] if records else [],
        [STALE] if has_stale else [],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def has_stale_records(solution: Solution) -> bool:
    return any(map(solution.is_stale, solution.records))


def level_text(solution: Solution) -> str:
    is_stale = solution.level != "predicted" and has_stale_records(solution)
    return f"{solution.level}, stale" if is_stale else solution.level


def _entry(solution: Solution) -> dict[str, str]:
    each = solution.combination
    torch = f"{each.torch}+{each.torch_variant}" if each.torch_variant else each.torch
    entry = {"python": each.python, "gcc": each.gcc, "cuda": each.cuda, "torch": torch}
    optional = {"torchvision": solution.query.torchvision, "torch_source": each.torch_source}
    return entry | {key: value for key, value in optional.items() if value}


def _command(solution: Solution, facts: Facts, more: Sequence[str]) -> str:
    entry, each = _entry(solution), solution.combination
    if each.has_extras:  # No option gives these, but the user's matrix has them.
        entry = {"only": each.id}
    if not each.torchvision:
        entry.pop("torchvision", None)
    words = [word for key, value in entry.items() for word in (f"--{key.replace('_', '-')}", value)]
    words += [word for arch in solution.archs(facts) for word in ("--arch", arch)]
    if checks := [name for name in solution.query.checks if solution.records or name not in packages_without_checks()]:
        words += ["--check", ",".join(dict.fromkeys(("toolchain", *checks)))]
    bases = {record.base.kind for record in solution.records if record.base}
    return shlex.join(
        [
            "matrixbuild",
            "run",
            *map(hide_logins, more),
            *words,
            *(["--base", "portable"] if bases == {"portable"} else []),
        ]
    )


def solution_json(solution: Solution, facts: Facts, more: Sequence[str] = ()) -> dict[str, Any]:
    """`more` holds options that the command has to repeat, such as the matrix file."""
    query = solution.query
    return {
        "id": solution.combination.id,
        **query.versions,
        "torchvision": query.torchvision,
        "torch_cuda": query.torch_cuda,
        "torch_source": query.torch_source,
        "archs": solution.archs(facts),
        "needs_driver": driver_needed(query, facts),
        "evidence": solution.level,
        "stale": has_stale_records(solution),
        "reasons": [vars(reason) for reason in solution.reasons],
        "records": [_record_json(record, solution.is_stale) for record in solution.records],
        "makers_wheels": [vars(wheel) for wheel in solution.prebuilt],
        "entry": _entry(solution),
        "command": _command(solution, facts, more),
    }


def candidate_json(candidate: Candidate, facts: Facts, more: Sequence[str]) -> dict[str, Any]:
    return solution_json(candidate.solution, facts, more) | {"moved": [vars(move) for move in candidate.moved]}


def _solution_lines(solution: Solution, facts: Facts) -> list[str]:
    lines = [cite(record, solution.is_stale) for record in solution.records]
    if solution.records and solution.level == "predicted":
        lines.insert(0, f"no record shows a build for {listing(solution.archs(facts), 'and')}, only these:")
    lines += [f"{reason.verdict}: {reason.message}" for reason in solution.reasons]
    lines += map(str, solution.prebuilt)
    if not solution.query.driver and (driver := driver_needed(solution.query, facts)):
        lines.append(f"needs driver {driver} or newer")
    return [f"     {line}" for line in lines]


def _how_to_build(solution: Solution, facts: Facts, more: Sequence[str]) -> list[str]:
    entry, each = ", ".join(f"{key}: {value}" for key, value in _entry(solution).items()), solution.combination
    command = f"  {_command(solution, facts, more)}"
    if each.has_extras:
        return ["", "The first comes from your matrix. To build it:", command]
    return ["", "The first, for matrix.yaml:", f"  - {{{entry}}}", "To build it:", command]


def solutions_text(solutions: Sequence[Solution], facts: Facts, more: Sequence[str]) -> str:
    lines = []
    for place, solution in enumerate(solutions, 1):
        lines += [f"{place}. {solution.combination.id}: {level_text(solution)}", *_solution_lines(solution, facts)]
    if any(map(has_stale_records, solutions)):
        lines += ["", STALE]
    return "\n".join([*lines, *_how_to_build(solutions[0], facts, more)])


def clash_text(clash: Sequence[str], nearest: Sequence[Candidate], facts: Facts, more: Sequence[str]) -> str:
    together = "cannot all be met" if len(clash) > 1 else "cannot be met"
    lines = [f"No known combination fits: {listing(clash, 'and')} {together}."]
    if nearest:
        solution = nearest[0].solution
        lines += [
            "",
            f"The nearest that does, by the rules, is {solution.combination.id}:",
        ]
        lines += [f"     {move}" for move in nearest[0].moved]
        lines += [*_solution_lines(solution, facts), "To build it:", f"  {_command(solution, facts, more)}"]
    return "\n".join(lines)
