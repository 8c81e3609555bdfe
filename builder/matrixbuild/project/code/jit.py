"""Extensions that torch's load() or load_inline() compiles while the project runs."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..model import Extension, JitCall
from ..tree import Tree, base, join, parent
from .imports import Imports
from .values import Value, Values, called, keyword

Function = ast.FunctionDef | ast.AsyncFunctionDef
LOADERS = ("load", "load_inline")
NATIVE = (".cu", ".cpp", ".cc", ".cxx", ".c")
MAX_CALLERS = 40


@dataclass(frozen=True)
class CallSite:
    """A call, and the classes and functions around it."""

    call: ast.Call
    around: tuple[Function | ast.ClassDef, ...]

    @property
    def function(self) -> Function | None:
        return next((each for each in reversed(self.around) if isinstance(each, Function)), None)

    def describe(
        self, file: str, name: str | None, sources: tuple[str, ...], inline: bool, wrapper: str | None
    ) -> JitCall:
        function, needs_arguments = None, False
        if self.function:
            function, arguments = ".".join(each.name for each in self.around), self.function.args
            needs_arguments = len(arguments.posonlyargs + arguments.args) > len(arguments.defaults)
            needs_arguments |= None in arguments.kw_defaults
        return JitCall(name, sources, file, self.call.lineno, function, needs_arguments, inline, wrapper)


def jit_extensions(tree: Tree, imports: Imports, where: Callable[[str], bool]) -> Iterator[Extension]:
    for file in filter(where, imports.mention_compiler):
        text = tree.text(file)
        module = tree.module(file) if re.search(r"\bload(_inline)?\b", text) else None
        calls = list(_calls(tree, imports, file, module)) if module else []
        if not calls:
            continue
        stem = _module_name(file)
        users = (each for each in imports.naming(stem) if each.file != file and "test" not in base(each.file))
        names = {each.name for each in calls}
        name = (names.pop() if len(names) == 1 else None) or stem
        if re.search(r"""TORCH_CUDA_ARCH_LIST['"]\] *=""", text):
            message = f"{file} sets TORCH_CUDA_ARCH_LIST itself, so it may compile for other GPUs than the image's."
            tree.note(
                "fixed-architectures", message, "No action is needed, since it is compiled ahead for the image's GPUs."
            )
        if not all(each.needs_arguments for each in calls):
            _note_calls_left(tree, [each for each in calls if each.needs_arguments])
        is_used = any(users) or "__main__" in text or "/" not in file
        yield Extension(name, "jit", file, calls=tuple(calls), is_used=is_used)


def _note_calls_left(tree: Tree, calls: list[JitCall]) -> None:
    """The extension passes on its other calls, so the user has to be told that these were left out."""
    for call in calls:
        message = (
            f"{call.name or 'An extension'} ({call.file}:{call.line}) is neither built nor tested, "
            f"because {call.function}() cannot be called without arguments. It compiles on first use."
        )
        tree.note("extension-not-built", message, "To test it, give `--try` a command that uses it.")


def _calls(tree: Tree, imports: Imports, file: str, module: ast.Module) -> Iterator[JitCall]:
    loaders, values = _loaders(module), Values(tree, file, module)
    seen: set[str | None] = set()
    for site in _sites(module):
        loader = loaders.get(_dotted(site.call.func))
        if not loader:
            continue
        inline, function = loader == "load_inline", site.function
        name = values.text(keyword(site.call, "name", 0), dict.fromkeys(_parameters(function)))
        listed = values.of(keyword(site.call, "sources", 1), dict.fromkeys(_parameters(function)))
        sources = () if inline else _locate(tree, file, [listed])
        found = []
        if function and (_parameters(function) or function.args.kwarg) and not (name and (sources or inline)):
            found = list(_wrapped_calls(tree, imports, values, site, inline))
        for call in found or [site.describe(file, name, sources, inline, None)]:
            if call.name not in seen:
                yield call
            seen.add(call.name)


def _wrapped_calls(tree: Tree, imports: Imports, values: Values, inner: CallSite, inline: bool) -> Iterator[JitCall]:
    wrapper = inner.function
    assert wrapper
    files = [values.file, *imports.files_naming(wrapper.name), *imports.files_naming(_module_name(values.file))]
    callers = [file for file in dict.fromkeys(files) if f"{wrapper.name}(".encode() in tree.data(file)]
    for file in callers[:MAX_CALLERS]:
        if not (module := tree.module(file)):
            continue
        theirs = Values(tree, file, module)
        for site in _sites(module):
            if called(site.call) == wrapper.name and site.call is not inner.call:
                parameters = enumerate(_parameters(wrapper))
                given = {name: theirs.of(keyword(site.call, name, position)) for position, name in parameters}
                name = values.text(keyword(inner.call, "name", 0), given)
                sources = _locate(tree, file, [values.of(keyword(inner.call, "sources", 1), given)])
                if wrapper.args.kwarg:  # It hands on the keywords that it does not know.
                    passed = {each.arg: each.value for each in site.call.keywords}
                    name = name or theirs.text(passed.get("name"), {})
                    sources = sources or _locate(tree, file, [theirs.of(passed.get("sources"))])
                sources = () if inline else sources or _locate(tree, file, list(given.values()))
                if name or sources:
                    yield site.describe(file, name, sources, inline, wrapper.name)


def _loaders(module: ast.Module) -> dict[str, str]:
    """How this file spells the two functions."""
    owners, spellings = {"torch.utils.cpp_extension"}, {}
    for node in ast.walk(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            is_from_owner = getattr(node, "module", None) == "torch.utils.cpp_extension"
            for each in node.names:
                if each.name.endswith("cpp_extension"):
                    owners.add(each.asname or each.name)
                elif is_from_owner and each.name in LOADERS:
                    spellings[each.asname or each.name] = each.name
                elif is_from_owner and each.name == "*":
                    spellings |= {name: name for name in LOADERS}
    return spellings | {f"{owner}.{name}": name for owner in owners for name in LOADERS}


def _sites(module: ast.Module) -> list[CallSite]:
    sites = []
    waiting: list[tuple[ast.AST, tuple[Function | ast.ClassDef, ...]]] = [(module, ())]
    for node, around in waiting:
        if isinstance(node, ast.Call):
            sites.append(CallSite(node, around))
        inside = (*around, node) if isinstance(node, Function | ast.ClassDef) else around
        waiting += [(child, inside) for child in ast.iter_child_nodes(node)]
    return sorted(sites, key=lambda site: site.call.lineno)


def _locate(tree: Tree, file: str, values: list[Value]) -> tuple[str, ...]:
    """All of the sources or none, since a part would not link."""
    texts = [text for value in values for text in ([value] if isinstance(value, str) else value or [])]
    starts = [*(text.lstrip("/") for text in texts if text.lstrip("/") in tree.folders), parent(file), "."]
    found = []
    for text in (each for each in texts if each.endswith(NATIVE)):
        guesses = (join(start, text).lstrip("/") for start in starts)
        found.append(next((each for each in guesses if each in tree.files), ""))
    return tuple(found) if all(found) else ()


def _parameters(function: Function | None) -> list[str]:
    arguments = function.args.posonlyargs + function.args.args + function.args.kwonlyargs if function else []
    return [each.arg for each in arguments if each.arg not in ("self", "cls")]


def _dotted(node: ast.expr) -> str:
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([getattr(node, "id", "?"), *reversed(parts)])


def _module_name(file: str) -> str:
    return base(file.removesuffix("/__init__.py")).removesuffix(".py")
