"""Ports Python to newer libraries, where an old name or call has an exact successor."""

import ast
import re
from collections.abc import Callable, Iterator

from ..python import Python, keyword
from ..python_edits import new_keyword
from ..rules import Rule
from ..source import Change, Edit
from ..tree import Tree

Changes = Iterator[tuple[Python, Change]]


def _scripts(rule: Rule, tree: Tree, patterns: list[str]) -> Iterator[Python]:
    packages = dict.fromkeys(re.findall(r"\w+", pattern)[0] for pattern in patterns)
    scripts = dict.fromkeys(script for package in packages for script in tree.importers(package))
    return (script for script in scripts if not (rule.unless and re.search(rule.unless, script.code)))


def replace_names(rule: Rule, tree: Tree) -> Changes:
    def successor(name: str) -> str | None:
        """Empty for a name that was removed."""
        found = (match.expand(new) for old, new in rule.renamed.items() if (match := re.fullmatch(old, name)))
        return next(found, "" if rule.removed and re.fullmatch(rule.removed, name) else None)

    for script in _scripts(rule, tree, [*rule.renamed, *filter(None, [rule.removed])]):
        for statement in script.nodes(ast.ImportFrom):
            moves = {alias: successor(f"{statement.module}.{alias.name}") for alias in statement.names}
            if statement.level or all(new is None for new in moves.values()):
                continue
            if statement in script.with_fallback and not _fallback_is_gone_too(script, statement, successor):
                continue
            edits = (script.replacement(statement, _imports(script, statement, moves)),) if any(moves.values()) else ()
            yield script, Change(script.start(statement), edits)
        attributes = [(node, name) for node, name, _ in script.imported_names() if isinstance(node, ast.Attribute)]
        # An assignment such as `np.float = float` puts the old name back for other code.
        restored = {name for node, name in attributes if not isinstance(node.ctx, ast.Load)}
        for node, name in attributes:
            if (new := successor(name)) is not None and name not in restored and node not in script.with_fallback:
                yield script, _attribute_change(script, node, name, new)


def _fallback_is_gone_too(script: Python, statement: ast.ImportFrom, successor: Callable[[str], str | None]) -> bool:
    """Whether this import is in a `try`, and the `except` imports the same name from a place that also lost it."""
    attempt, own = script.parents[statement], {alias.asname or alias.name for alias in statement.names}
    handlers = attempt.handlers if isinstance(attempt, ast.Try) and statement in attempt.body else []
    fallbacks = [
        f"{other.module}.{alias.name}"
        for handler in handlers
        for other in script.nodes(ast.ImportFrom, handler)
        for alias in other.names
        if (alias.asname or alias.name) in own
    ]
    return bool(fallbacks) and all(map(successor, fallbacks))


def _imports(script: Python, statement: ast.ImportFrom, moves: dict[ast.alias, str | None]) -> str:
    """Each name stays what the code calls it."""
    kept = [ast.unparse(alias) for alias, new in moves.items() if not new]
    lines = [f"from {statement.module} import {', '.join(kept)}"] if kept else []
    for alias, new in moves.items():
        local, (module, _, name) = alias.asname or alias.name, (new or "").rpartition(".")
        if new and new.startswith("="):
            lines.append(f"{local} = {new[1:]}")
        elif new:
            start = f"from {module} import" if module else "import"
            lines.append(f"{start} {name}" + ("" if name == local else f" as {local}"))
    indent = script.indent(statement)
    return ("; " if indent is None else f"\n{indent}").join(lines)


def _attribute_change(script: Python, node: ast.Attribute, old: str, new: str) -> Change:
    at, module = script.start(node), new.rpartition(".")[0]
    if new.startswith("="):
        names = re.findall(r"[a-z]\w*", new)
        is_hidden = any(script.variable(node, name) in script.bindings for name in names)
        return Change(at, () if is_hidden else (script.replacement(node, new[1:]),))
    if module == old.rpartition(".")[0]:
        return Change(at, (Edit(script.end(node) - len(node.attr), script.end(node), new.rpartition(".")[2]),))
    return Change(at, (script.replacement(node, new),), (f"import {module or new}",)) if new else Change(at)


def replace_keywords(rule: Rule, tree: Tree) -> Changes:
    for script in _scripts(rule, tree, list(rule.keywords)):
        for pattern, new in rule.keywords.items():
            function, _, old = pattern.partition(" ")
            for call in script.calls_of(function) if old in script.code else ():
                argument = next((each for each in call.keywords if each.arg == old), None)
                if argument and call not in script.with_fallback and not keyword(call, new):
                    start = script.start(argument)
                    edit = Edit(start, start + len(old), new) if new else _without_argument(script, argument)
                    yield script, Change(start, (edit,) if edit else ())


def _without_argument(script: Python, argument: ast.keyword) -> Edit | None:
    """Only one that follows another, and whose value does nothing."""
    before = script.code[: script.start(argument)].rstrip()
    is_plain = isinstance(argument.value, ast.Constant | ast.Name | ast.Attribute)
    return Edit(len(before) - 1, script.end(argument), "") if before.endswith(",") and is_plain else None


_IMREAD = """\
def {name}(name, flatten=False, mode=None):  # SciPy removed this function.
    import numpy, PIL.Image
    image = PIL.Image.open(name)
    if mode or image.mode == "P":
        image = image.convert(mode or ("RGBA" if "transparency" in image.info else "RGB"))
    if flatten or image.mode == "1":
        image = image.convert("F" if flatten else "L")
    return numpy.array(image)"""


def define_imread(rule: Rule, tree: Tree) -> Changes:
    """SciPy's imread only wrapped Pillow. Its other image functions rescale values, so they go only if unused."""
    for script in tree.importers("scipy"):
        for statement in script.nodes(ast.ImportFrom):
            indent, is_scipys = script.indent(statement), statement.module in ("scipy.misc", "scipy.ndimage")
            if not is_scipys or statement in script.with_fallback or indent is None or not script.ends_line(statement):
                continue
            gone = [each for each in statement.names if re.fullmatch(rule.value, f"{statement.module}.{each.name}")]
            used = [each for each in gone if _may_be_used(each.asname or each.name, script, tree)]
            if gone and all(each.name == "imread" for each in used):
                kept = [ast.unparse(each) for each in statement.names if each not in gone]
                lines = [f"from {statement.module} import {', '.join(kept)}"] if kept else []
                lines += [line for each in used for line in _IMREAD.format(name=each.asname or each.name).splitlines()]
                text = f"\n{indent}".join(lines) or "pass"
                text = text.replace("    ", "\t") if "\n\t" in script.text and " " not in indent else text
                yield script, Change(script.start(statement), (script.replacement(statement, text),))


def _may_be_used(name: str, script: Python, tree: Tree) -> bool:
    """By this file, or by another that takes it from here."""
    if any(each.id == name for each in script.nodes(ast.Name)):
        return True
    others = (each for each in tree.python if each is not script and name in each.text)
    return any(not re.search(rf"from scipy\.\w+ import .*\b{name}\b", each.text) for each in others)


def name_yaml_loader(rule: Rule, tree: Tree) -> Changes:
    for script in tree.importers("yaml"):
        for call in script.calls_of(r"yaml\.load(_all)?"):
            if len(call.args) == 1 and not call.keywords and call not in script.with_fallback:
                module = script.written(call.func.value) if isinstance(call.func, ast.Attribute) else None
                edits = new_keyword(script, call, f"Loader={module or 'yaml'}.FullLoader")
                yield script, Change(script.start(call), edits, ("import yaml",) if edits and not module else ())


def flatten_isin(rule: Rule, tree: Tree) -> Changes:
    """`isin` keeps the shape of its first argument, where `in1d` flattened it. Their parameters have other names."""
    for script in tree.importers("numpy"):
        for call in script.calls_of(r"numpy\.in1d") if "in1d" in script.code else ():
            if isinstance(call.func, ast.Attribute) and len(call.args) > 1 and call not in script.with_fallback:
                name, end = script.end(call.func), script.end(call)
                yield (
                    script,
                    Change(script.start(call), (Edit(name - len("in1d"), name, "isin"), Edit(end, end, ".ravel()"))),
                )


def ask_stft_for_real_pairs(rule: Rule, tree: Tree) -> Changes:
    for script in _scripts(rule, tree, ["torch"]):
        for call in script.calls_of(r"torch\.stft"):
            edits = new_keyword(script, call, "return_complex=False", position=9)
            if edits and not keyword(call, "return_complex") and call not in script.with_fallback:
                yield script, Change(script.start(call), edits)


def take_url_from_weights(rule: Rule, tree: Tree) -> Changes:
    """For `torchvision.models.resnet.model_urls[name]`. The old tables held each model's first ImageNet weights."""
    for script in tree.importers("torchvision"):
        tables = [
            node
            for node, name, _ in script.imported_names()
            if re.fullmatch(r"torchvision\.models\.\w+\.model_urls", name)
        ]
        lookups = [script.parents[each] for each in tables if each not in script.with_fallback]
        edits = [
            edit
            for each in lookups
            if isinstance(each, ast.Subscript) and isinstance(each.ctx, ast.Load)
            for edit in (
                Edit(script.start(each), script.start(each.slice), "torchvision.models.get_model_weights("),
                Edit(script.end(each.slice), script.end(each), ").IMAGENET1K_V1.url"),
            )
        ]
        if not edits or len(edits) != 2 * len(tables):
            continue
        for statement in script.nodes(ast.ImportFrom):
            others = [ast.unparse(alias) for alias in statement.names if alias.name != "model_urls"]
            if (statement.module or "").startswith("torchvision.models.") and len(others) < len(statement.names):
                kept = f"from {statement.module} import {', '.join(others)}" if others else f"import {statement.module}"
                edits.append(script.replacement(statement, kept))
        yield script, Change(min(map(script.start, tables)), tuple(edits), ("import torchvision",))


def compare_whole_versions(rule: Rule, tree: Tree) -> Changes:
    """For `float(x.__version__[:3]) < 0.5` and `x.__version__[:3] < "0.5"`, which read 0.23 as 0.2."""
    for script in (each for each in tree.python if "__version__" in each.text):
        for test in script.nodes(ast.Compare):
            left, limit = test.left, test.comparators[0]
            if isinstance(left, ast.Call) and ast.unparse(left.func) == "float" and len(left.args) == 1:
                left = left.args[0]
            sliced = re.fullmatch(r"([\w.]+\.__version__)\[0?:3\]", ast.unparse(left))
            numbers = re.fullmatch(r"""['"]?(\d)\.(\d)['"]?""", script.written(limit))
            if sliced and numbers and len(test.ops) == 1 and not isinstance(test.ops[0], ast.In | ast.NotIn):
                whole = script.replacement(test.left, f'tuple(map(int, {sliced[1]}.split(".")[:2]))')
                yield (
                    script,
                    Change(script.start(test), (whole, script.replacement(limit, f"({numbers[1]}, {numbers[2]})"))),
                )


def accept_hyphenated_rank(rule: Rule, tree: Tree) -> Changes:
    for script in (each for each in tree.python if "--local_rank" in each.text and "--local-rank" not in each.text):
        for call in script.nodes(ast.Call):
            match call:
                case ast.Call(ast.Attribute(attr="add_argument"), [ast.Constant("--local_rank") as name]):
                    end = script.end(name)
                    yield script, Change(end, (Edit(end, end, ", " + script.written(name).replace("_", "-")),))
