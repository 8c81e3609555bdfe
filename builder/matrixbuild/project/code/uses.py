"""Follows a script's imports through the project, and lists the outside names that this code uses."""

import ast
import posixpath
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal

from ...repair.python import Function, Python

# How much the code needs a module: to start at all, once some function runs, only in some cases, or only for a
# feature that imports it when it is chosen.
Need = Literal["always", "later", "maybe", "optional"]
COMMAND_LINE_LIBRARIES = {"argparse", "optparse", "configargparse", "jsonargparse", "click", "typer", "fire", "tyro"}
COMMAND_LINE_LIBRARIES |= {"hydra", "absl", "docopt", "simple_parsing", "pyrallis", "draccus"}
REGISTERED_LATER = re.compile(r"torch\.(ops|classes)\.")  # They appear only once some library has been loaded.
KERNEL_DECORATOR = re.compile(r"(\w+)\.(?:kernel|func)\b")
NEVER_TRUE_HERE = re.compile(r"TYPE_CHECKING|^(False|0)$|(platform|os\.name).*(win|nt|[dD]arwin|Win)")


@dataclass(frozen=True)
class Condition:
    """A test of a version, which only the image can answer."""

    test: str
    names: tuple[tuple[str, str], ...]  # What each name in it was imported from.
    holds: bool


@dataclass(frozen=True)
class Use:
    name: str  # In full, and for a call with its arguments: `numpy.zeros(_,dtype=)`.
    imported: str  # The part that an import statement names. If that is missing, only the statement counts.
    file: str
    line: int
    need: Need
    conditions: tuple[Condition, ...] = ()

    @property
    def is_import(self) -> bool:
        return self.name == self.imported


@dataclass
class Reach:
    files: dict[str, Need] = field(default_factory=dict)
    uses: list[Use] = field(default_factory=list)
    has_help: bool = False


class Code:
    """A project's Python files, by their paths."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files
        self._scripts: dict[str, Python] = {}

    def script(self, path: str) -> Python:
        if path not in self._scripts:
            self._scripts[path] = Python(path, self._files[path])
        return self._scripts[path]

    def module_file(self, module: str, roots: list[str]) -> str | None:
        stems = (posixpath.normpath(posixpath.join(root, *module.split("."))) for root in roots)
        paths = (stem + ending for stem in stems for ending in ("/__init__.py", ".py"))
        return next((path for path in paths if path in self._files), None)

    @cached_property
    def _homes(self) -> dict[str, list[str]]:
        """For each name that a module or a package of the project has, the folders that hold one."""
        homes: dict[str, dict[str, None]] = {}
        for path in (each for each in self._files if each.endswith(".py")):
            parts = path.removesuffix(".py").split("/")
            for depth, name in enumerate(parts):
                homes.setdefault(name, {})["/".join(parts[:depth]) or "."] = None
        return {name: list(folders) for name, folders in homes.items()}

    def _roots_of(self, top: str, roots: list[str], extends_path: bool) -> list[str]:
        """Empty for a name that is not the project's. Code that extends sys.path can reach any folder."""
        homes = self._homes.get(top, [])
        usual = [root for root in roots if root in homes]
        if usual or not extends_path or top in sys.stdlib_module_names:
            return usual
        return [home for home in homes if f"{home}/__init__.py" not in self._files] or homes

    def reach(self, entry: str, folder: str, is_script: bool = True) -> Reach:
        """`folder` is where the command runs."""
        roots = list(dict.fromkeys([*([posixpath.dirname(entry) or "."] if is_script else []), folder, ".", "src"]))
        found, extends_path = Reach(), False
        waiting: list[tuple[str, Need]] = [(entry, "always")]
        outside: list[tuple[str, ast.AST, str, str]] = []
        while waiting:
            waiting.sort(key=lambda each: each[1] == "always")
            path, need = waiting.pop()
            if path in found.files:
                continue
            found.files[path], script = need, self.script(path)
            extends_path |= "sys.path" in script.code
            for statement, name in _imports(script):
                own = self._own_files(path, name, roots, extends_path)
                if own is None:
                    outside.append((path, statement, name, name))
                elif not self._is_dead(script, statement, entry) and statement not in script.with_fallback:
                    is_at_top = script.parents[statement] is script.module or (
                        path == entry and not _options(script, statement)
                    )
                    waiting += [
                        (each, need if is_at_top and not _function_of(script, statement) else "maybe") for each in own
                    ]
        for path in found.files:
            script = self.script(path)
            outside += [
                (path, node, name, imported)
                for node, name, imported in script.imported_names()
                if not isinstance(script.parents[node], ast.Attribute)
                and self._own_files(path, imported, roots, extends_path) is None
            ]
        found.uses = self._uses(outside, found.files, entry)
        found.has_help = self._has_help(entry, found.uses)
        return found

    def _own_files(self, path: str, name: str, roots: list[str], extends_path: bool) -> list[str] | None:
        """The files that importing this name runs, or None if it is not the project's."""
        module = name.lstrip(".")
        if dots := len(name) - len(module):
            homes = [posixpath.normpath(posixpath.join(posixpath.dirname(path), *[".."] * (dots - 1)))]
        elif not (homes := self._roots_of(module.partition(".")[0], roots, extends_path)):
            return None
        parts = module.split(".")
        files = (self.module_file(".".join(parts[:depth]), homes) for depth in range(1, len(parts) + 1))
        return list(filter(None, files))

    def _is_dead(self, script: Python, node: ast.AST, entry: str) -> bool:
        return any(
            holds and (NEVER_TRUE_HERE.search(test) or ("__main__" in test and script.name != entry))
            for branch, holds in _branches(script, node)
            if (test := script.written(branch.test)) and not re.search(r"\bnot\b|!=", test)
        )

    def _uses(self, outside: list[tuple[str, ast.AST, str, str]], files: dict[str, Need], entry: str) -> list[Use]:
        unused = self._unused_definitions(list(files), entry, ast.walk)
        rarely_used = self._unused_definitions(list(files), entry, _walk_outside_branches)
        statements = [(path, name, node) for path, node, name, _ in outside if isinstance(node, ast.stmt)]
        at_top = {(path, name) for path, name, node in statements if not _function_of(self.script(path), node)}
        lazy = {(path, name) for path, name, _ in statements} - at_top
        # A file that is ready for a package to be missing does not need it in its other functions either.
        guarded = {
            (path, name.partition(".")[0])
            for path, name, node in statements
            if any(map(self.script(path).catches_missing_names, [node, *self.script(path).ancestors(node)]))
        }
        restored = {name for _, node, name, _ in outside if isinstance(getattr(node, "ctx", None), ast.Store)}
        uses = []
        for path, node, name, imported in outside:
            script = self.script(path)
            around = [node, *script.ancestors(node)]
            if name in restored or self._is_dead(script, node, entry) or not unused.isdisjoint(around):
                continue
            is_import = isinstance(node, ast.stmt)
            if not is_import and (REGISTERED_LATER.match(name) or _is_asked_for_first(script, name)):
                continue
            if any(map(script.catches_missing_names, around)) or _is_annotation(around):
                continue
            if isinstance(node, ast.expr) and _is_in_kernel(script, node, around):
                continue
            if (
                is_import
                and any(isinstance(each, ast.Try | ast.With) for each in around)
                and not _function_of(script, node)
            ):
                continue
            branches = list(_branches(script, node))
            conditions = tuple(_condition(script, *each) for each in branches if script.tests_version(each[0]))
            need: Need = "maybe" if _options(script, node) or files[path] == "maybe" else "always"
            # An import inside a function that only some option leads to is how a dependency is made optional.
            is_guarded = (path, imported.partition(".")[0]) in guarded
            if (path, imported) in lazy and (is_guarded or not rarely_used.isdisjoint(around)):
                need = "optional"
            if need == "always" and path != entry and _function_of(script, node):
                need = "later"
            call = script.parents[node]
            arguments = _arguments(call) if isinstance(call, ast.Call) and call.func is node else ""
            if is_import or arguments or name != imported:
                uses.append(Use(name + arguments, imported, path, getattr(node, "lineno", 1), need, conditions))
        return uses

    def _unused_definitions(
        self, paths: list[str], entry: str, walk: Callable[[ast.AST], Iterator[ast.AST]]
    ) -> set[ast.AST]:
        """The functions and classes that no running code names, not even in a string."""
        waiting: list[ast.AST] = []
        unused: dict[str, list[ast.AST]] = {}
        for path in paths:
            script = self.script(path)
            for statement in script.module.body:
                if isinstance(statement, Function | ast.ClassDef) and path != entry and not statement.decorator_list:
                    unused.setdefault(statement.name, []).append(statement)
                elif not (isinstance(statement, ast.If) and self._is_dead(script, statement.body[0], entry)):
                    waiting.append(statement)
        while waiting:
            for node in walk(waiting.pop()):
                for name in (getattr(node, key, None) for key in ("id", "attr", "value")):
                    waiting += unused.pop(name, []) if isinstance(name, str) else []
                if isinstance(node, ast.alias) and node.asname:
                    waiting += unused.pop(node.name, [])
                # A factory may look any of them up by a name that comes from the command line.
                if getattr(node, "attr", None) in ("__dict__", "import_module") or getattr(node, "id", None) in (
                    "eval",
                    "globals",
                ):
                    return set()
        return {node for nodes in unused.values() for node in nodes}

    def _has_help(self, entry: str, uses: list[Use]) -> bool:
        parsers = {each.file for each in uses if each.imported.partition(".")[0] in COMMAND_LINE_LIBRARIES}
        return entry in parsers or bool(
            parsers and re.search(r"(?i)pars(e|er)|options|_args\(", self.script(entry).code)
        )


def _imports(script: Python) -> Iterator[tuple[ast.stmt, str]]:
    for statement in script.nodes(ast.Import):
        yield from ((statement, alias.name) for alias in statement.names)
    for origin in script.nodes(ast.ImportFrom):
        module = "." * origin.level + (f"{origin.module}." if origin.module else "")
        if origin.module != "__future__":
            yield from ((origin, (module + alias.name).removesuffix(".*")) for alias in origin.names)


def _is_asked_for_first(script: Python, name: str) -> bool:
    """Whether the file has `hasattr(torch, "hpu")` for a name such as torch.hpu.is_available."""
    return "hasattr" in script.code and any(
        f"{name}.".startswith(f"{owner}.{script.string(call.args[1])}.")
        for call in script.nodes(ast.Call)
        if isinstance(call.func, ast.Name) and call.func.id == "hasattr" and len(call.args) == 2
        for owner in script.meanings(call.args[0])
    )


def _walk_outside_branches(top: ast.AST) -> Iterator[ast.AST]:
    waiting = [top]
    while waiting:
        node = waiting.pop()
        yield node
        is_choice = isinstance(node, ast.If) and "__main__" not in ast.unparse(node.test)
        waiting += [node.test] if isinstance(node, ast.If) and is_choice else ast.iter_child_nodes(node)


def _function_of(script: Python, node: ast.AST) -> ast.AST | None:
    return next((each for each in script.ancestors(node) if isinstance(each, Function)), None)


def _branches(script: Python, node: ast.AST) -> Iterator[tuple[ast.If | ast.IfExp, bool]]:
    """Each `if` around the node, and whether its test must hold."""
    for outer in script.ancestors(node):
        if isinstance(outer, ast.If | ast.IfExp) and node is not outer.test:
            yield outer, node is outer.body or script.position(node)[0] is outer.body
        node = outer


def _options(script: Python, node: ast.AST) -> list[ast.AST]:
    """The `if`s around the node that depend on how the script is run."""
    branches = (each for each, _ in _branches(script, node))
    return [each for each in branches if not script.tests_version(each) and "__main__" not in script.written(each.test)]


def _is_annotation(around: list[ast.AST]) -> bool:
    """Python evaluates those of a function when it is defined, so importing the file tries them."""
    return any(
        inner in (getattr(outer, "annotation", None), getattr(outer, "returns", None))
        for inner, outer in pairwise(around)
    )


def _condition(script: Python, branch: ast.If | ast.IfExp, holds: bool) -> Condition:
    constants, test = script.constants_in(branch.test), f"({script.written(branch.test)})"
    used = (each for part in (branch.test, *constants.values()) for each in script.nodes(ast.Name, part))
    meanings = ((each.id, script.meanings(each)) for each in used)
    names = {name: min(meaning) for name, meaning in meanings if len(meaning) == 1 and all(meaning)}
    for name, value in constants.items():
        test = f"(lambda {name}: {test})(({script.written(value)}))"
    return Condition(test, tuple(names.items()), holds)


def _arguments(call: ast.Call) -> str:
    positional = ["*" if isinstance(each, ast.Starred) else "_" for each in call.args]
    return f"({','.join([*positional, *(f'{each.arg}=' if each.arg else '*' for each in call.keywords)])})"


def _is_in_kernel(script: Python, name: ast.expr, around: list[ast.AST]) -> bool:
    """Under `@wp.kernel`, that package compiles the body. Names such as `wp.tid` exist only for its compiler."""
    decorators = (each for node in around if isinstance(node, Function) for each in node.decorator_list)
    kernels = filter(None, (KERNEL_DECORATOR.match(script.written(each)) for each in decorators))
    return any(each[1] == script.written(name).partition(".")[0] for each in kernels)
