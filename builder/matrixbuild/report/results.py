"""The results as JSON, as a grid with a line for each image, and as the table in images/README.md."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import to_builtins

from ..compat.plan import plan
from ..matrix.model import Combination, Matrix
from ..records.model import BUILD, Record
from ..records.status import Row
from ..util.files import write_atomically
from ..util.outputs import GENERATED, in_the_way, is_results_table
from ..util.versions import oldest_archs_first
from ..workspace.folder import Workspace


def with_recorded(workspace: Workspace, matrix: Matrix, records: Sequence[Record]) -> list[Combination]:
    """The matrix's planned combinations, then any others that have records, such as one-off builds."""
    planned = plan(matrix, matrix.combinations, workspace.knowledge)
    combinations = [each.combination for each in planned if not each.excluded]
    listed = {combination.id for combination in combinations}
    others = {record.id: record.combination for record in records if record.id not in listed}
    return [*combinations, *others.values()]


def explanation(row: Row) -> str | None:
    if row.blocker:
        return f"blocked by {row.blocker.check} ({row.blocker.status}: {row.blocker.cause})"
    return row.record.message if row.record else None


def row_json(row: Row) -> dict[str, Any]:
    basis, record = row.basis, row.record
    own = to_builtins(record) if record else {}
    gpu = record.gpu if record else None
    return {
        "id": row.id,
        "check": row.check,
        "status": row.status,
        "cause": own.get("cause"),
        "base": basis.base.kind if basis and basis.base else None,
        "gpu": gpu.name if gpu else None,
        "gpu_arch": gpu.arch if gpu else None,
        "driver": gpu.driver if gpu else None,
        "subject": basis.subject.kind if basis else None,
        "subject_name": basis.subject.name if basis else None,
        "options": basis.options if basis else {},
        "message": explanation(row),
        "blocked_by": row.blocker.check if row.blocker else None,
        "stale": row.stale,
        "repaired": bool(own.get("repairs")),
        "entry_points": own.get("entry_points", []),
        "headers": own.get("headers"),
        "repairs": own.get("repairs") or [],
        **{key: own.get(key) for key in ("fix", "time", "duration", "log", "source", "wheel")},
        **{key: own.get(key, []) for key in ("archs", "evidence", "excerpt")},
        **{key: own.get(key, {}) for key in ("versions", "patches")},
    }


LEGEND = """\
`verified`: ran on the named GPU and gave the right numbers. `compiled`: passed every test that needs no GPU,
for the architectures in brackets. `stale`: its inputs have changed since. A result holds for its own base only.
"""


@dataclass(frozen=True)
class Line:
    id: str
    base: str
    cells: dict[str, list[Row]]


def columns(rows: Sequence[Row]) -> list[str]:
    return sorted(dict.fromkeys(row.check for row in rows), key=lambda check: check != BUILD)


def lines(rows: Sequence[Row]) -> list[Line]:
    found: dict[tuple[str, ...], Line] = {}
    for row in rows:
        key = basis.configuration if (basis := row.basis or row.peer) else (row.id,)
        found.setdefault(key, Line(row.id, base_label(row), {})).cells.setdefault(row.check, []).append(row)
    return list(found.values())


def base_label(row: Row) -> str:
    if not (basis := row.basis or row.peer):
        return "-"
    base, subject, options = basis.base, basis.subject, list(basis.options)
    if base is None:
        name = f"{subject.kind} {subject.name}" if subject.name else f"{subject.kind} base"
        options = [each for each in options if (subject.kind, each) != ("prefix", "full")]
    else:
        name = f"custom {base.image}" if base.kind == "custom" else base.kind
    return ", ".join([name, *options])


def cell(row: Row, show_archs: bool = True) -> str:
    record, text = row.record, row.status
    if record and record.gpu and record.status != "compiled":
        text += f" on {record.gpu.name}"
    if record and record.archs and show_archs and record.status != "unsupported":
        text += f" [{' '.join(oldest_archs_first(record.archs))}]"
    if record and record.source and record.source.origin:
        text += f", binary from {record.source.origin}"
    elif record and record.repairs:
        text += ", repaired"
    if record and record.has_light_headers and record.status != "unsupported":
        text += ", light headers"
    return f"{text} (stale)" if row.stale else text


def markdown(rows: Sequence[Row]) -> str:
    checks = columns(rows)
    table = [["combination", "base", *checks, "date"], ["---"] * (len(checks) + 3)]
    for line in lines(rows):
        cells = ["; ".join(escaped(cell(row)) for row in line.cells.get(check, [])) or "-" for check in checks]
        times = [row.basis.time for each in line.cells.values() for row in each if row.basis]
        table.append([f"`{line.id}`", escaped(line.base), *cells, f"{max(times):%Y-%m-%d}" if times else "-"])
    notes = [
        f"- `{row.id}` ({escaped(base_label(row))}), {row.check}: "
        + escaped(f"{row.record.cause}: {explanation(row)}")
        + "\n"
        for row in rows
        if row.record and row.record.message
    ]
    head = f"# Results\n\n{GENERATED}\n\n"
    body = "".join(f"| {' | '.join(line)} |\n" for line in table)
    return head + body + "\n" + LEGEND + ("\n" + "".join(notes) if notes else "")


def escaped(value: str) -> str:
    return re.sub(r"([\\`*_|!]|\](?=\())", r"\\\1", html.escape(" ".join(value.split()), quote=False))


def results_page(workspace: Workspace, matrix: Matrix) -> str:
    workspace.history.refresh()  # Another run may have recorded something meanwhile.
    records = workspace.history.relevant()
    return markdown(workspace.current_rows(matrix.checks, with_recorded(workspace, matrix, records), records))


def write_results_page(workspace: Workspace, fallback: Matrix) -> list[str]:
    """Shows the folder's whole matrix, whatever part of it this command was about. Returns any warning."""
    path = workspace.images / "README.md"
    if in_the_way(workspace.images, path, is_results_table):
        return [f"{path} was not written by matrixbuild, so it is left alone and gets no table."]
    write_atomically(path, results_page(workspace, workspace.matrix if workspace.has_own_matrix else fallback))
    return []
