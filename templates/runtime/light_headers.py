"""Works out which of torch's headers a source file needs, and writes umbrella headers that include only those.

A header is needed if it declares a name that the file uses. Every header that declares that name is kept, so that the
compiler chooses among the same overloads. Operators and template specializations, such as pybind11's casters, have no
name to look for, so they are kept whenever the types that they are for are. Anything else that is missing makes the
compile fail, and light_compiler.py then uses the real headers.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from itertools import chain
from pathlib import Path
from typing import Iterable, Iterator, NamedTuple

WORD = re.compile(r"[A-Za-z_]\w*")
# Members and the standard library's names are not declared by torch.
USED_NAME = re.compile(r"(?:(?<=\.\.\.)|(?<![\w.])(?<!->)(?<!std::))(?!std::)[A-Za-z_]\w*")
BUILT_IN = re.compile(r"void|bool|char|int|long|float|double|auto|const|noexcept|sizeof|\w+_t|[A-Z]")
COMMENT_OR_TEXT = re.compile(
    r"""^[ \t]*#[ \t]*include.*|//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", re.M
)
DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w+)(.*)", re.M)
# From torch 2.10 on, every header lies inside `#if !defined(A) && !defined(B)`.
NONE_DEFINED = re.compile(r"\s*!\s*defined[\s(]*\w+[\s)]*(?:&&\s*!\s*defined[\s(]*\w+[\s)]*)*")
INCLUDED = re.compile(r'\s*[<"]([^>"]+)')
MACRO_CALL = re.compile(
    r"\b(?:[A-Z][A-Z0-9]*_\w*[A-Z0-9]|__attribute__|alignas|decltype)\b\s*(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))?|\[\[.*?\]\]",
    re.S,
)
OPERATOR_HEADER = re.compile(r"/ATen/ops/(\w+?)(?:_ops|_native|_meta|_[a-z]+_dispatch)?\.h$")
NAMESPACE_HEAD = re.compile(r"\b(?:(inline\s+)?namespace\b([\w:\s]*(?:\(.*\))?)|extern)\s*$")
COMPLETION = re.compile(r"[-_]inl\.h$")  # It compiles only as a part of the header that it completes.
OPERATOR_SUFFIX = re.compile(r"(?:_symint)?(?:_outf?|_)?$")
# A function in these namespaces is found through its arguments, so a file need not name them.
OPEN_NAMESPACES = {"", "at", "c10", "caffe2", "std"}
# Macros generate what these declare, so their names cannot be looked for.
ALWAYS_KEPT = ("/ATen/core/Tensor.h", "/ATen/TensorOperators.h", "/ATen/Formatting.h", "/c10/util/Logging.h")
# Many headers include these without using them, and they bring in the interpreter's types, which are slow to parse.
DEVICE_GUARD, LISTS = "/ATen/DeviceGuard.h", "/ATen/core/IListRef.h"
ONLY_IF_NAMED = (DEVICE_GUARD, "/ATen/NamedTensorUtils.h")
# Most extensions call device_of() on a tensor. Only its overload for lists needs those types.
DEVICE_OF_LIST = re.compile(r"^inline [^\n(]* device_of\(ITensorListRef.*?^}", re.M | re.S)
# Without these, a call such as abs(0.5) could compile and take another overload.
MATHS = ("cmath", "complex", "cstdlib", "math.h", "stdlib.h")


class Name(NamedTuple):
    name: str
    namespace: str  # The innermost one.


class Header:
    def __init__(self, path: str) -> None:
        self.path = path
        self.text = Path(path).read_text(encoding="latin-1")
        if path.endswith(DEVICE_GUARD):
            self.text = DEVICE_OF_LIST.sub("", self.text)
        code = COMMENT_OR_TEXT.sub(
            lambda found: found[0] if "#" in found[0].lstrip()[:1] else " ", self.text.replace("\\\n", " ")
        )
        self.includes: list[tuple[str, bool]] = []  # Each with whether an ordinary build takes it.
        self.macros: dict[str, str] = {}
        self.conditions = ""
        self._read_directives(code)
        self.code = DIRECTIVE.sub("", code)
        self.names: list[Name] = []
        self.types: set[str] = set()
        self.extensions: list[set[str]] = []  # The words of each operator, specialization or out-of-line member.

    def _read_directives(self, code: str) -> None:
        taken: list[bool] = []
        for kind, rest in DIRECTIVE.findall(code):
            if kind in ("if", "ifdef", "ifndef"):
                taken.append(kind == "ifndef" or bool(NONE_DEFINED.fullmatch(rest)))
            elif kind in ("else", "elif", "endif") and taken:
                taken[-1:] = [] if kind == "endif" else [False]
            elif kind == "include" and INCLUDED.match(rest):
                self.includes.append((INCLUDED.findall(rest)[0], all(taken)))
            elif kind == "define" and WORD.search(rest):
                name = WORD.findall(rest)[0]
                self.macros[name] = self.macros.get(name, "") + rest
            if kind.startswith(("if", "elif")):
                self.conditions += rest + "\n"

    def read_declarations(self) -> None:
        """Looks only at what stands directly in a namespace."""
        namespaces: list[list[str]] = []
        start, depth = 0, 0
        for mark in re.finditer("[{};]", self.code):
            statement, start = self.code[start : mark.start()], mark.end()
            if depth:
                depth += {"{": 1, "}": -1, ";": 0}[mark[0]]
                continue
            opened = NAMESPACE_HEAD.search(statement) if mark[0] == "{" else None
            self._declare(statement[: opened.start()] if opened else statement, mark[0], [*chain(*namespaces)])
            if mark[0] == "}":
                del namespaces[-1:]
            elif opened:
                namespaces.append([] if opened[1] else WORD.findall(MACRO_CALL.sub("", opened[2] or "")))
            elif mark[0] == "{":
                depth = 1

    def _declare(self, statement: str, end: str, namespaces: list[str]) -> None:
        def add(names: Iterable[str], inside: list[str] = namespaces) -> None:
            self.names += [Name(name, "".join(inside[-1:])) for name in names if not BUILT_IN.fullmatch(name)]

        text = _without_template_parameters(MACRO_CALL.sub(" ", statement)).strip()
        kind = re.match(
            r"(?:typedef\s+)?(?:class|struct|union|enum)\b(?:\s+(?:class|struct)\b)?\s*([\w:]*)\s*(<)?", text
        )
        function = re.search(
            r"(?:(\w+)\s*(?:<[^()]*>)?\s*::\s*)?(?:(operator)\b|~?(\w+)\s*(<[^()=]*>)?\s*\()",
            text.partition("=")[0] or text,
        )
        if not text:  # Only macros, as in TORCH_MODULE(Linear).
            add(WORD.findall(statement.rpartition("(")[2].partition(",")[0]))
        elif re.match(r"using\s+namespace\b", text):
            add(namespaces[-1:], namespaces[:-1])
        elif re.match(r"namespace\s+py\s*=", text) and not self.path.endswith("/utils/pybind.h"):
            return  # Many repeat this alias.
        elif {*namespaces} <= {*OPEN_NAMESPACES, "torch"} and re.fullmatch(
            r"using\s+(?:(\w+)\s*=[\w:\s]*::\1|[\w:]+)", text
        ):
            return  # It repeats a name that is visible anyway, as in `using at::Tensor`.
        elif kind and kind[2]:
            if not kind[1].endswith("hash"):  # Without that one, nothing that needs it compiles.
                self.extensions.append(set(WORD.findall(re.split(r"(?<!:):(?!:)", text)[0])))
        elif kind and end == "{":
            self.types.update(WORD.findall(kind[1])[-1:])
            add(WORD.findall(kind[1])[-1:])
        elif kind or text.startswith("static_assert"):
            return
        elif function and function[1]:
            self.extensions.append({function[1]})
        elif function and (function[2] or function[4]):
            self.extensions.append(set(WORD.findall(text[function.start() :])))
        elif function:
            add([function[3]])
        else:
            add(WORD.findall(text.partition("=")[0])[-1:])


def _without_template_parameters(text: str) -> str:
    start = re.match(r"\s*template\s*<", text)
    depth = 0
    for bracket in re.finditer("[<>]", text) if start else ():
        depth += 1 if bracket[0] == "<" else -1
        if not depth:
            return _without_template_parameters(text[bracket.end() :])
    return text


def _namespaces_in_macro(body: str) -> list[str]:
    """A macro may put any name after a namespace, as in `torch::op(x)`, or stand for a namespace itself."""
    parameters = WORD.findall("".join(re.findall(r"^\s*\w+\((.*?)\)", body)))
    before_parameter = [left for left, right in re.findall(r"(\w+)\s*::\s*(?=(\w+))", body) if right in parameters]
    return before_parameter + re.findall(r"(\w+)\s*::\s*\w+\s*##", body) + re.findall(r"\b(\w+)\b(?!\s*::)", body)


class Selection:
    """For one source file. `folders` are its include folders in order, and `torch` is torch's own."""

    def __init__(self, source: str, folders: list[str], torch: str, flags: str) -> None:
        self._folders, self._torch = folders, torch + "/"
        self._headers: dict[str, Header] = {}
        self._children: dict[str, list[str]] = {}
        self._closures: dict[str, set[str]] = {}
        self._spelled: dict[str, set[str]] = defaultdict(set)  # How each header is named in #include lines.
        self._own = self._own_files(source)
        self._direct = [each for path in self._own for each in self._included(path) if each not in self._own]
        self._all = set().union(*map(self._closure, self._direct))
        self._declarers: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._types: dict[str, set[str]] = defaultdict(set)
        for path in self._all:
            self._index(path)
        self._replaceable = {path for path in self._all if self._is_umbrella(path) or path.endswith(ONLY_IF_NAMED)}
        self._kept: set[str] = set()
        self._expanded: set[tuple[str, str]] = set()  # The macros whose bodies have been looked at.
        self._select(flags)

    def _header(self, path: str) -> Header:
        if path not in self._headers:
            self._headers[path] = Header(path)
        return self._headers[path]

    def _is_library(self, path: str) -> bool:
        return path.startswith(self._torch) or "/pybind11/" in path

    def _included(self, path: str) -> list[str]:
        if path not in self._children:
            self._children[path] = found = []
            for name, is_taken in () if OPERATOR_HEADER.search(path) else self._header(path).includes:
                places = (os.path.join(folder, name) for folder in (os.path.dirname(path), *self._folders))
                child = next(filter(os.path.isfile, places), None) if is_taken or not self._is_library(path) else None
                if child and (self._is_library(child) or not self._is_library(path)):
                    found.append(os.path.normpath(child))
                    self._spelled[found[-1]].add(name)
        return self._children[path]

    def _own_files(self, source: str) -> set[str]:
        """The file, and the headers that it takes from its project, under any condition."""
        found, waiting = set(), [source]
        while waiting:
            path = waiting.pop()
            if path not in found and not self._is_library(path):
                found.add(path)
                waiting += self._included(path)
        return found

    def _closure(self, path: str) -> set[str]:
        """All that the real header brings in, with itself."""
        if path not in self._closures:
            found, waiting = set(), [path]
            while waiting:
                each = waiting.pop()
                if each not in found:
                    found.add(each)
                    waiting += self._included(each)
            self._closures[path] = found
        return self._closures[path]

    def _index(self, path: str) -> None:
        operator = OPERATOR_HEADER.search(path)
        if operator:
            namespace = "native" if path.endswith("_native.h") else "_ops" if path.endswith("_ops.h") else "at"
            self._declarers[f"operator {operator[1].rstrip('_')}"].append((path, namespace))
            return
        header = self._header(path)
        header.read_declarations()
        for name, namespace in header.names:  # pybind11 opens its namespace with a macro.
            self._declarers[name].append((path, "pybind11" if "/pybind11/" in path else namespace))
        for name in header.macros:
            self._declarers[name].append((path, ""))
        for name in header.types:
            self._types[name].add(path)

    def _is_operator_list(self, path: str) -> bool:
        """Tensor's methods need all of MethodOperators.h."""
        is_long = sum("/ATen/ops/" in each for each in self._included(path)) > 100
        return is_long and not path.endswith("/MethodOperators.h")

    def _is_umbrella(self, path: str) -> bool:
        """Whether its #include lines are only there for the convenience of others."""
        if OPERATOR_HEADER.search(path) or not path.startswith(self._torch) or "/pybind11/" in path:
            return False
        header = self._header(path)
        is_only_includes = not header.code.strip() and not header.macros and len(header.includes) > 1
        is_known = path.endswith(("/ATen/ATen.h", "/torch/types.h")) or self._is_operator_list(path)
        return is_known or (is_only_includes and path.startswith(f"{self._torch}torch/"))

    def _select(self, flags: str) -> None:
        for path in sorted(self._all):
            if path.endswith(ALWAYS_KEPT) or (path in self._direct and not path.startswith(f"{self._torch}torch/")):
                self._keep(path)
        own = [self._header(path) for path in self._own]
        text = "\n".join(
            [flags, *(part for each in own for part in (each.code, each.conditions, *each.macros.values()))]
        )
        macros = [flags, *(body for each in own for body in each.macros.values())]
        self._keep_declarers(
            text, self._all, {name for body in macros for name in _namespaces_in_macro(body)}, is_own=True
        )
        extended = [
            (path, self._header(path).extensions)
            for path in sorted(self._all & self._headers.keys())
            if not COMPLETION.search(path)
        ]
        size = None
        while size != len(self._kept):
            size = len(self._kept)
            for path, extensions in extended:
                if path not in self._kept and any(self._is_for_kept_types(each, path) for each in extensions):
                    self._keep(path)

    def _is_for_kept_types(self, words: set[str], path: str) -> bool:
        if "/pybind11/" in path and not any(each.endswith("/pybind11/cast.h") for each in self._kept):
            return False
        if any(name in words for name, _ in self._header(path).names):  # It extends its own template.
            return False
        homes = [self._types[word] for word in words if word in self._types]
        return bool(homes) and all(each & self._kept for each in homes)

    def _keep_declarers(self, text: str, visible: set[str], opened: Iterable[str] = (), is_own: bool = False) -> None:
        """torch's own code includes the overloads that it means, so for that any one declaration will do."""
        words = set(USED_NAME.findall(text))
        qualified = set(re.findall(r"\b(\w+)\s*::\s*(?=(\w+))", text))
        opened = {*OPEN_NAMESPACES, *opened, *WORD.findall(" ".join(re.findall(r"\bnamespace\b[^;{]*", text)))}
        if re.search(r"\b(py|pybind11)\s*::|namespace\s+py\b", text):
            opened.add("pybind11")
        for word in sorted(words):
            operators = self._declarers.get(f"operator {OPERATOR_SUFFIX.sub('', word, 1).rstrip('_')}", [])
            for declarers in (self._declarers.get(word, []), operators):
                paths = {path for path, space in declarers if space in opened or (space, word) in qualified} & visible
                for path in sorted(paths) if is_own or not paths & self._kept else ():
                    self._keep(path)
            for path, _ in self._declarers.get(word, ()):
                if word in self._header(path).macros and (path, word) not in self._expanded:
                    self._expanded.add((path, word))
                    self._keep_declarers(self._header(path).macros[word], self._all)

    def _keep(self, path: str) -> None:
        if path in self._kept:
            return
        self._kept.add(path)
        is_operator_list = self._is_operator_list(path)
        for child in self._included(path):
            is_optional = "/ATen/ops/" in child if is_operator_list else self._is_umbrella(path)
            is_optional |= path.endswith(DEVICE_GUARD) and child.endswith(LISTS)
            if not is_optional and not child.endswith(ONLY_IF_NAMED):
                self._keep(child)
        if COMPLETION.search(path) and COMPLETION.sub(".h", path) in self._all:
            self._keep(COMPLETION.sub(".h", path))
        if OPERATOR_HEADER.search(path):
            if not path.endswith("_ops.h"):  # A caller needs the types of its arguments.
                self._keep_declarers(
                    " ".join(re.findall(r"\bat::([A-Z]\w+)", self._header(path).code)), self._all, is_own=True
                )
        elif self._replaceable & (self._closure(path) - {path}):
            self._keep_declarers(self._header(path).code, self._closure(path))

    def _kept_below(self, path: str, seen: set[str]) -> Iterator[str]:
        """In the real order. What lies below a header that is left out may still be needed."""
        for child in self._included(path):
            if child not in seen:
                seen.add(child)
                if child in self._kept and not COMPLETION.search(child):
                    yield child
                else:
                    yield from self._kept_below(child, seen)

    def files(self) -> dict[str, str]:
        """The headers that stand in for torch's, by the names under which they are included."""
        left_out = {*self._direct, *self._replaceable} - self._kept
        replaced = left_out | set(filter(self._is_umbrella, self._replaceable))
        files = {}
        for path in sorted(replaced):
            header = self._header(path)
            below = [f"#include <{self._name_of(each)}>" for each in self._kept_below(path, set())]
            reached = {
                name for each in self._closure(path) & self._headers.keys() for name, _ in self._header(each).includes
            }
            below += [f"#include <{name}>" for name in MATHS if name in reached]
            own = (
                re.sub(r"(?m)^[ \t]*#[ \t]*include *<(ATen|c10|torch)/.*", "", header.text)
                if path in self._kept
                else ""
            )
            files[self._name_of(path)] = "\n".join(["#pragma once", *below, own])
            for name in self._spelled[path] - {self._name_of(path)}:
                files[name] = f"#include <{self._name_of(path)}>\n"
        if not any(each.endswith(LISTS) for each in self._kept):
            guards = (self._header(each).text for each in self._kept if each.endswith(DEVICE_GUARD))
            files.update((DEVICE_GUARD[1:], text.replace(f"#include <{LISTS[1:]}>", "")) for text in guards)
        return {name: text for name, text in files.items() if ".." not in name}

    def _name_of(self, path: str) -> str:
        folder = next((each for each in (self._torch, *self._folders) if path.startswith(each)), "")
        return os.path.relpath(path, folder) if folder else path
