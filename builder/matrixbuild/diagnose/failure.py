"""Parses a failure: which tool failed, in which package, at which place, and with which class of error."""

import re
from dataclasses import dataclass
from itertools import pairwise

from packaging.utils import canonicalize_name

from .chunks import Chunk, Hit

MOST_LINES = 4000  # Around the error.
_EXCEPTION = re.compile(r"(?:^|[\s:\]])((?:\w+\.)*\w*(?:Error|Exception|NotFound|Conflict))(?:: ?(.*)|$)")
_SUMS_UP = re.compile(
    r"CalledProcessError|Error (compiling objects|building extension)|ChildFailedError|following error"
)
_FRAME = re.compile(r'File "([^"]{1,300})"(?:, line (\d+))?')
_INSTALLED = re.compile(r"(?:site|dist)-packages[/\\](?:[^/\\]+\.egg[/\\])?(\w+)")
_SOURCE = re.compile(r"([\w./\\+-]{1,200}\.(?:cu|cuh|cpp|cc|c|h|hpp))[:(](\d+)[\d:)]*:? ?(?:fatal )?error")
_BEING_BUILT = [
    re.compile(each)
    for each in (
        r"Failed (?:building (?:wheel|editable) for|to (?:download and )?build) [`']?(?!installable|wheel|`)([\w.-]+)",
        r"(?:Could not build wheels for|Building (?:wheel|editable) for|Running setup.py \w+ for) ([\w.-]+)",
        r"pip-(?:install|wheel|build)-[\w-]+[/\\]([\w.-]+?)(?:_[0-9a-f]{32})?[/\\]",
        # The last such package. Without \A, a log that has none is searched again from each of its characters.
        r"(?s)\A.*Collecting (?!git\+)([\w.-]+).{0,600}?(?:Preparing metadata|Getting requirements).{0,60}error",
    )
]
_TOOLS = {
    "cmake": r"CMake Error",
    "conda": r"Solving environment: failed|ResolvePackageNotFound|PackagesNotFoundError|UnsatisfiableError",
    "resolver": r"ResolutionImpossible|No solution found|conflicting dependencies|No matching distribution",
    "linker": r"undefined reference to|ld: cannot find|LNK\d{4}",
    "compiler": _SOURCE.pattern,
}
_REMEDY = re.compile(
    r"(?i)(?:\b(?:please|try|consider|you (?:may|can|should|need to|must))\b"
    r"(?! (?:report|open|file|see|refer|submit|visit|again))"
    r"|\bto (?:fix|solve|resolve) th|\bhint: |\bre-?run\w*\b|\b(?:pip3?|conda|apt(?:-get)?) install ).{8,}"
)
_NO_REMEDY = re.compile(
    r"(?i)see above|upgrad\w+ (via|pip)|--upgrade pip|CUDA_LAUNCH_BLOCKING|deprecat|warning|^[$>(]|^pip"
)
# What passes a failure on, and is never at fault.
_BYSTANDERS = {"pip", "setuptools", "pkg_resources", "wheel", "_distutils_hack", "pyproject_hooks", "IPython", "click"}


@dataclass(frozen=True)
class Failure:
    tool: str  # python, pip, or one of _TOOLS.
    hit: Hit
    text: str  # The lines around it.
    error_class: str = ""
    message: str = ""
    being_built: str = ""
    # The installed packages in the traceback, outermost first. The user's own code is an empty name.
    callers: tuple[str, ...] = ()
    place: str = ""
    remedy: str = ""  # What the tool itself advises.

    @property
    def package(self) -> str:
        return self.being_built or "".join(self.callers[-1:])

    def __str__(self) -> str:
        parts = [self.tool, self.package and f"{'building' if self.being_built else 'in'} {self.package}"]
        return ", ".join(filter(None, [*parts, self.place and f"at {self.place}", self.error_class]))


def parse_failure(chunk: Chunk, error: Hit | None) -> Failure | None:
    """`error` is the first line that looks like one."""
    count = chunk.text.count(b"\n") + 1
    middle = min(count, error.line - chunk.first_line) if error else count
    start = max(0, middle - MOST_LINES // 2)
    lines = [chunk.line(index) for index in range(start, min(count, start + MOST_LINES))]
    text = "\n".join(lines)
    since_success = text.rpartition("Successfully installed")[2]
    built = next((canonicalize_name(found[1]) for each in _BEING_BUILT if (found := each.search(since_success))), "")
    tool = next((name for name, sign in _TOOLS.items() if re.search(sign, text)), None)
    raised = None if tool else _raised(lines)
    if raised is None:
        signs = (index for index, line in enumerate(lines) if tool and re.search(_TOOLS[tool], line))
        if not error and (index := next(signs, None)) is not None:
            error = _hit(chunk, start + index)
        source, remedy = _SOURCE.search(text), _remedy(lines[max(0, middle - start) :])
        if not (error and (tool or built or remedy)):
            return None
        place = f"{source[1]}:{source[2]}" if source else ""
        return Failure(tool or ("pip" if built else ""), error, text, being_built=built, place=place, remedy=remedy)
    hit, exception = _hit(chunk, start + raised), _EXCEPTION.search(lines[raised])
    assert exception
    first = max((index for index in range(raised) if "Traceback (most" in lines[index]), default=0)
    frames = [found for line in lines[first:raised] if (found := _FRAME.search(line))]
    frames = [
        each for each in frames if not re.search(r"^<|[/\\][lL]ib[/\\](python[\d.]+[/\\])?(?!.*-packages)", each[1])
    ]
    owners = ["".join(_INSTALLED.findall(each[1])[-1:]) for each in frames]
    callers = tuple(owner for before, owner in pairwise(["?", *owners]) if owner != before and owner not in _BYSTANDERS)
    place = ":".join(filter(None, frames[-1].groups())) if frames else ""
    name, message = exception[1].rpartition(".")[2], exception[2] or ""
    return Failure("python", hit, text, name, message, built, callers, place, _remedy(lines[raised:]))


def _hit(chunk: Chunk, index: int) -> Hit:
    return Hit(chunk.line_number(index), chunk.line(index), chunk.around(index, 0))


def _raised(lines: list[str]) -> int | None:
    """The line of the exception that ended the run, or of the one that directly caused it."""
    found = None
    is_cause = False
    for index in reversed(range(len(lines))):
        line = lines[index]
        is_exception = _EXCEPTION.search(line) and not re.search(r"(?i)^(except|raise) |warning", line)
        if is_exception and not _SUMS_UP.search(line) and (found is None or is_cause):
            found, is_cause = index, False
        is_cause |= "was the direct cause of" in line
    return found


def _remedy(lines: list[str]) -> str:
    advising = (line for line in lines[:25] if _REMEDY.search(line) and not _NO_REMEDY.search(line))
    sentences = re.split(r"(?<=[a-z`)]\.) +", next(advising, ""))
    return " ".join(sentences[next((n for n, each in enumerate(sentences) if _REMEDY.search(each)), 0) :])
