"""A matrix file and what lies beside it: templates, facts and the images/ folder."""

import os
import re
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from ..checks.catalogue import load_checks
from ..checks.extensions import extension_check, modelled_on
from ..checks.graph import linked
from ..checks.model import Check, FittedCheck
from ..checks.start import start_check
from ..compat.facts import Facts, load_facts
from ..compat.knowledge import Evidence, Knowledge
from ..compat.resolve import BaseKind
from ..matrix.document import Document, read_text
from ..matrix.load import load_matrix, named_project
from ..matrix.model import START, Combination, Inferred, Matrix, NamedProject
from ..records import store
from ..records.history import History
from ..records.index import Index
from ..records.model import BUILD, Record
from ..records.status import Row, derive_rows, group, is_stale, with_staleness, without_renewed
from ..util.errors import InputError
from ..util.files import SHIPPED, write_atomically
from ..util.outputs import PROJECT_HEADING, in_the_way, is_last_project, require_own, sealed

if TYPE_CHECKING:
    from ..render.context import Renderer


class InputKeys:
    """The cache keys of today's recipes and checks. Each is computed once, since that means hashing files."""

    def __init__(self, renderer: "Renderer", checks: Mapping[str, Check]) -> None:
        self._renderer, self._checks = renderer, checks
        self._recipes: dict[tuple[Combination, BaseKind], str] = {}
        self._inputs: dict[Hashable, str] = {}

    def recipe(self, combination: Combination, record: Record) -> str:
        if record.subject.kind == "prefix":
            return self._renderer.prefix_key(combination)
        kind: BaseKind = "portable" if record.base and record.base.kind == "portable" else "nvidia"
        if (combination, kind) not in self._recipes:
            self._recipes[combination, kind] = self._renderer.image(combination, kind).key
        return self._recipes[combination, kind]

    def check(self, combination: Combination, record: Record) -> str | None:
        check = self._checks.get(record.check)
        if check is None:
            return None
        pin, pristine = dict(combination.pins).get(check.name), bool(record.options.get("pristine"))
        fitted = check.fit(record.versions, pin, pristine, record.repairs is not None, record.archs, record.headers)
        variant = _variant(fitted)
        if variant not in self._inputs:
            self._inputs[variant] = fitted.inputs
        return self._inputs[variant]


def _variant(fitted: FittedCheck) -> Hashable:
    """Every field counts, so that a new one cannot be forgotten."""
    own = vars(fitted) | {"check": fitted.check.name, "needs": [*map(_variant, fitted.needs)]}
    return repr(own)


@dataclass(frozen=True)
class Workspace:
    matrix_file: Path
    root: Path
    facts_file: Path | None = None
    matrix_text: str | None = None  # It stands in for the file.
    project_option: NamedProject | None = None  # From --project.
    inferred: Inferred | None = None
    prefix_glibc: str | None = None  # Set with --prefix.
    history: History = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        # Not a cached property, which could hand two threads one each. Nothing is read yet.
        object.__setattr__(self, "history", _history_of(self.images))

    @classmethod
    def find(cls, matrix_file: Path | None = None, facts_file: Path | None = None) -> "Workspace":
        local = matrix_file or next(filter(Path.exists, map(Path, ("matrix.yaml", "matrix.yml"))), None)
        root = (local.parent if local else Path()).resolve()
        if facts_file is None and (root / "facts.yaml").is_file():
            facts_file = root / "facts.yaml"
        return cls(local or SHIPPED / "matrix.yaml", root, facts_file)

    @property
    def has_own_matrix(self) -> bool:
        return self.matrix_file.parent.resolve() == self.root

    @property
    def images(self) -> Path:
        return self.root / "images"

    @property
    def records_folder(self) -> Path:
        return self.images / "records"

    def with_project(self, project: NamedProject) -> "Workspace":
        return replace(self, matrix_file=self.root / "matrix.yaml", matrix_text="", project_option=project)

    def with_last_project(self) -> "Workspace":
        """A folder with no matrix file goes by the project that was last run in it."""
        path = next(filter(_describes_a_project, reversed(self._last_project_files)), None)
        if self.has_own_matrix or not path:
            return self
        return replace(self, matrix_file=self.root / "matrix.yaml", matrix_text=read_text(path))

    def save_last_project(self, matrix_text: str) -> None:
        path, second = self._last_project_files
        if second.exists() or in_the_way(self.images, path, is_last_project):
            path = second
        require_own(self.images, [path], is_last_project)
        write_atomically(path, sealed(PROJECT_HEADING, matrix_text))

    @property
    def _last_project_files(self) -> tuple[Path, Path]:
        """The second is used where a file of the user's has the first name."""
        return self.images / "project.yaml", self.images / "matrixbuild-project.yaml"

    def lock_file(self, id: str) -> Path:
        """Held by whoever works on that combination."""
        return self.images / ".work" / f"{id}.lock"

    @property
    def template_folders(self) -> list[Path]:
        return list(dict.fromkeys([self.root / "templates", SHIPPED / "templates"]))

    @cached_property
    def template_checks(self) -> dict[str, Check]:
        """These need no matrix, so a question can be answered beside a broken one."""
        return load_checks(self.template_folders)

    @property
    def catalogue(self) -> dict[str, Check]:
        return {name: check for name, check in self.template_checks.items() if check.is_catalogued}

    def is_extension(self, name: str) -> bool:
        """One may take the place of a catalogue's check. Only then does the answer need the matrix."""
        if name in self.catalogue:
            with suppress(InputError):
                return any(each.name == name for each in self.matrix.extensions)
        return name not in self.template_checks

    @cached_property
    def checks(self) -> dict[str, Check]:
        not_source = [self.images, self.matrix_file.resolve()]
        extensions = []
        for each in self.matrix.extensions:
            check = extension_check(each, not_source, _repair_rules)
            if each.like:
                in_image = {text for entry in self.matrix.combinations for text in (*entry.pip, *entry.wanted)}
                check = modelled_on(self.catalogue[each.like], check, in_image)
            extensions.append(check)
        taken = {*self.template_checks, *(each.name for each in extensions)}
        start = [start_check(self.checkout, self.outputs)] if self.matrix.project and START not in taken else []
        return linked([*self.template_checks.values(), *extensions, *start])

    @property
    def outputs(self) -> frozenset[Path]:
        """They are no part of a project that is run in its own folder."""
        return frozenset([self.images, self.root / "checkouts"])

    @property
    def checkout(self) -> Path | None:
        """The project's folder, if that is known without fetching it."""
        if self.inferred or not (named := self.named_project):
            return self.inferred.folder if self.inferred else None
        clones = self.root.glob(f"checkouts/*/{named.ref[:12]}/*") if named.ref and named.ref.isalnum() else ()
        return next(filter(os.path.isdir, [*clones, (self.root / os.path.expanduser(named.place)).resolve()]), None)  # noqa: PTH111

    @cached_property
    def facts(self) -> Facts:
        return structs.replace(load_facts(self.facts_file), prefix_glibc=self.prefix_glibc)

    @cached_property
    def document(self) -> Document:
        return Document(self.matrix_file, self.matrix_text)

    @cached_property
    def named_project(self) -> NamedProject | None:
        return self.project_option or named_project(self.document)

    @cached_property
    def matrix(self) -> Matrix:
        matrix = load_matrix(self.document, self.template_checks, self.catalogue, self.inferred)
        return replace(matrix, project=self.named_project)

    @cached_property
    def input_keys(self) -> InputKeys:
        return self._input_keys(self.checks)

    @cached_property
    def _template_keys(self) -> InputKeys:
        return self._input_keys(self.template_checks)

    def _input_keys(self, checks: Mapping[str, Check]) -> InputKeys:
        # Imported here, so that `plan` does not wait for jinja2.
        from ..render.context import Renderer

        return InputKeys(Renderer(self.template_folders, self.facts), checks)

    def is_stale(self, record: Record) -> bool:
        try:
            keys = self.input_keys if self.is_extension(record.check) and record.check != BUILD else self._template_keys
            return is_stale(record, record.combination, keys)
        except InputError:  # What it was made with no longer even loads.
            return True

    def current_rows(
        self, checks: Sequence[str], combinations: Sequence[Combination], records: Sequence[Record]
    ) -> list[Row]:
        """What these records show, marked stale where the inputs have changed since."""
        current = self.input_keys
        asked = [name for name in self.checks if name in checks]
        gates = [name for name, check in self.checks.items() if check.definition.gate]
        by_id = group(records, lambda record: record.id)
        rows = [
            with_staleness(row, combination, current)
            for combination in combinations
            for row in derive_rows(combination.id, by_id.get(combination.id, []), asked, gates)
        ]
        # A project is started only in its last image, so the image under a full one lacks nothing.
        started = {row.id for row in rows if row.check == START and row.record}
        return [row for row in without_renewed(rows) if row.basis or row.check != START or row.id not in started]

    @cached_property
    def knowledge(self) -> Knowledge:
        """Draws on the shipped records as well as this folder's."""
        records, shipped = self.history.relevant(), (SHIPPED / "images").resolve()
        if shipped != self.images:
            records = store.oldest_first(records + _history_of(shipped, read_only=True).relevant())
        return Knowledge(self.facts, self.template_checks, Evidence.from_records(records, self.is_stale))


def _describes_a_project(path: Path) -> bool:
    """One that the user has edited still counts. An unrelated file of that name does not."""
    keys = re.findall(rb"^(\w+):", path.read_bytes(), re.MULTILINE) if path.is_file() else ()
    return {b"project", b"combinations", b"wanted_apt", b"extensions"} <= set(keys)


def _repair_rules() -> str:
    from ..repair.rules import rules_digest  # Slow to import, and few commands need it.

    return rules_digest()


def _history_of(images: Path, read_only: bool = False) -> History:
    return History(images / "records", Index(images / ".work" / "history", read_only))
