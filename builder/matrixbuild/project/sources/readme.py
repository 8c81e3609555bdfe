"""Reads a README or an installation page. Its commands are one source, and its sentences are a lower-ranked one."""

import re
import shlex
from contextlib import suppress

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ...matrix.package_lists import logical_lines
from ..model import Axis, Package
from ..specs import normal
from . import pip
from .commands import OPTIONAL, CommandReader
from .source import Source, Step

COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
ABOUT_INSTALLING = re.compile(
    r"install|requir|depend|environment|set ?-?up|prereq|get\w* started|quick ?start|build|compil|prepar", re.I
)
ABOUT_DATA = re.compile(r"(?!.*(install|environment)).*\bdata(sets?)?\b", re.I)
CLAIM = re.compile(
    r"tested|requir|install|\bneeds?\b|environment|(built|developed|implemented)|\bwe (use|r[au]n)", re.I
)
HISTORY = re.compile(r"news|change ?log|updates?\b|to-?do|citation|acknowledg|faq|troubleshoot|known issues", re.I)
OTHER_SYSTEM = re.compile(r"^(?!.*(linux|ubuntu)).*\b(mac ?os|rocm|cpu[ -]only|deprecated)\b", re.I)
COMMAND = re.compile(
    r"(\$ )?(sudo |\w+=\S+ )*(pip3?|uv|conda|(micro)?mamba|python3?|apt(-get)?|cd|bash|sh|git|export) \S"
)
NEW_ENVIRONMENT = re.compile(r"^[\s$]*((conda|(micro)?mamba) (env )?create|python3? -m venv) ", re.M)
WORTH_PARSING = re.compile(r"`|pip|conda|python|torch|cuda|nvcc|gcc|g\+\+", re.I)
MAX_SENTENCES = 3000

# A version in a sentence, such as "tested with PyTorch v1.10 and CUDA 11.3 or later".
NAMES: dict[str, Axis] = {"pyth": "python", "pyto": "torch", "torc": "torch", "cuda": "cuda", "nvcc": "cuda"}
NUMBER = r"\d{1,2}(?:\.\d{1,2}){0,2}"
MENTION = re.compile(
    rf"""(?P<limit>(?:up\ to|at\ least)\ )?
    (?<![\w/.-])(?P<name>python3?(?=\W)|python|(?:py)?torch(?:vision)?|cuda(?:[ -]?toolkit)?|nvcc|gcc|g\+\+)
    (?:\ versions?)?(?:\ (?:is|of|should\ be|must\ be))?[ :(|-]{{0,4}}(?P<operator>[<>]=?|~=|==?)?\ ?v?
    (?P<version>{NUMBER})(?:\.[x*])?(?!\d|\.\d|[a-z%])(?P<local>\+cu\d+)?
    (?:(?P<later>\+|\ ?\(?(?:or|and)\ (?:later|newer|higher|above|greater|up))|
       (?P<earlier>\ \(?(?:or|and)\ (?:earlier|older|lower|below))|
       (?:,|\ and)?\ ?(?P<bound><=?)\ ?(?P<upper>{NUMBER})|
       \ ?(?:-|~|to)\ ?(?P<last>\d{{1,2}}(?:\.\d{{1,2}}){{1,2}}))?""",
    re.I | re.X,
)
LIST_ITEM = re.compile(r"(?P<name>[A-Za-z][\w-]*)[ (]*(?:(?P<operator>[<>=]=)? ?v?(?P<version>\d+(?:\.\d+)+)\)?)?\.?")
DENIAL = re.compile(r"\b(not|n't|incompatible|bugs?|fails?|errors?|avoid|issues? with)\b", re.I)

_blocks = MarkdownIt("commonmark", {"html": False}).disable("inline")
_inline = MarkdownIt("commonmark")


def read_page(commands: Source, prose: Source) -> str:
    """Returns what the authors have commented out."""
    text = commands.text()
    shown = COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    tokens = _blocks.parse(re.sub(r"</?(pre|code)>", "`", shown))
    reader, lead, has_installed = CommandReader(commands), "", False
    headings: dict[str, str] = {}
    optional_before = 0  # How many optional packages stand before this section.
    has_own_environment = False  # This section has made one, beside the project's.
    for previous, token in zip([None, *tokens], tokens, strict=False):
        if not token.map or not token.content:
            continue
        if previous and previous.type == "heading_open":
            headings = {tag: title for tag, title in headings.items() if tag < previous.tag}
            headings[previous.tag], lead, reader.shell.folder = token.content, "", "."
            optional_before, has_own_environment = len(commands.optional), False
            continue
        # The page's title says nothing about a step.
        titles = [title for tag, title in headings.items() if tag != "h1" or len(headings) == 1]
        is_off_topic = any(HISTORY.match(title.strip("*:# ")) or OTHER_SYSTEM.match(title) for title in titles)
        is_setup = not is_off_topic and any(
            ABOUT_INSTALLING.search(title) and not ABOUT_DATA.match(title)
            for title in (commands.file, *headings.values())
        )
        step = token.content if token.type == "inline" else lead
        if is_off_topic or any(OPTIONAL.search(each) for each in (*titles, step)):
            commands.step = Step.OPTIONAL
        else:
            commands.step = Step.LATER if has_installed and not is_setup else Step.NEEDED
        runs_before = len(commands.runs)
        if token.type == "inline":
            _read_paragraph(token, reader, None if is_off_topic else prose, is_setup)
            lead = token.content
        else:
            _read_block(token, reader, prose if is_setup else None, lead)
            lead = ""
        has_own_environment |= has_installed and bool(NEW_ENVIRONMENT.search(token.content))
        for run in commands.runs[runs_before:] if not is_setup else ():
            run.is_optional |= has_own_environment or len(commands.optional) > optional_before
        has_installed |= is_setup and bool(commands.packages or commands.references)
    return "\n".join(COMMENT.findall(text))


def _read_paragraph(token: Token, reader: CommandReader, prose: Source | None, is_setup: bool) -> None:
    assert token.map
    is_claim = is_setup or CLAIM.search(token.content)
    for number, line in enumerate(token.content.split("\n"), token.map[0] + 1):
        if not WORTH_PARSING.search(line):
            continue
        parts = _inline.parseInline(line.strip()[:MAX_SENTENCES])[0].children or []
        words = []
        for part in parts:
            is_code = part.type == "code_inline" or (len(parts) == 1 and re.match(r"(pip3?|conda) install", line))
            if is_code and COMMAND.match(part.content.strip()):
                reader.read(part.content, number)
            elif part.type in ("text", "code_inline"):
                words.append(part.content)
        if prose and is_setup and token.level > 1:
            _read_list_item(prose, "".join(words), number)
        if prose and is_claim:
            _read_sentences(prose, "".join(words), number)


def _read_list_item(prose: Source, text: str, line: int) -> None:
    """A word may be prose, so it becomes a package only if the code imports a module of that name."""
    for part in re.split(r",| and ", text):
        if item := LIST_ITEM.fullmatch(part.strip()):
            spec = f"{item['operator'] or '=='}{item['version']}" if item["version"] else ""
            spec += ".*" if spec.startswith("==") and spec.count(".") < 2 else ""
            prose.optional.append(Package(normal(item["name"]), prose.file, line, spec))


def _read_block(token: Token, reader: CommandReader, prose: Source | None, lead: str) -> None:
    assert token.map
    first = token.map[0] + (2 if token.type == "fence" else 1)
    lines = [(number, line) for number, line in logical_lines(token.content, first) if line]
    is_list = all(re.fullmatch(r"['\"]?[a-zA-Z][\w.-]*( ?[<>=~]=?[\w.,<>=*+ ]+)?['\"]?", line) for _, line in lines)
    if prose and is_list and re.search("pip|packages|dependenc|requirement", lead, re.I):
        for number, line in lines:
            if re.match(r"python|cuda|gcc", line, re.I):
                _read_sentences(prose, line, number)
            else:
                with suppress(ValueError):
                    pip.require(reader.source, "".join(shlex.split(line)), number)
        return
    reader.read(token.content, first)
    for number, line in lines if prose else ():
        assert prose
        _read_sentences(prose, (line.partition("#")[2] if COMMAND.match(line) else line)[:MAX_SENTENCES], number)


def _read_sentences(source: Source, text: str, line: int) -> None:
    text = " ".join(text.replace("≥", ">=").replace("≤", "<=").split())
    for match in MENTION.finditer(text):
        name = match["name"].lower()
        axis: Axis = "torchvision" if name.endswith("vision") else NAMES.get(name[:4], "gcc")
        clause = re.split(r"[.;,] |\(", text[max(0, match.start() - 80) : match.start()])[-1]
        if ("." in match["version"] or axis in ("cuda", "gcc")) and not DENIAL.search(clause):
            variant = match["local"][1:].lower() if match["local"] and axis == "torch" else None
            source.declare(axis, _range(match), line, variant)


def _range(match: re.Match[str]) -> str:
    version, limit = match["version"], (match["limit"] or "").lower()
    if match["upper"] or match["last"]:
        return f">={version},{match['bound'] or '<='}{match['upper'] or match['last']}"
    if match["later"] or limit.startswith("at"):
        return f">={version}"
    if match["earlier"] or limit:
        return f"<={version}"
    if match["operator"] not in (None, "=", "=="):
        return f"{match['operator']}{version}"
    return f"=={version}.*"
