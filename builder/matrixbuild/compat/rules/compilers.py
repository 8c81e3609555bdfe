"""Rules about the toolkit and GCC."""

from collections.abc import Iterator

from ...matrix.shapes import holds
from ...util.versions import below, major, numbers, series
from ..facts import Facts
from ..query import Query, Reason

ADD_FACTS = "Build it to find out, or describe it in facts.yaml."


def toolkit_exists(query: Query, facts: Facts) -> Iterator[Reason]:
    if not query.cuda:
        return
    toolkit, source = facts.toolkit(query.cuda), facts.sources["base-tags"]
    if toolkit is None and series(query.cuda) in facts.never_released:
        older = max((each for each in facts.toolkits if numbers(each) < numbers(query.cuda)), key=numbers)
        message = f"There is no CUDA {series(query.cuda)} toolkit; nvidia-smi shows only a driver's limit."
        yield Reason("incompatible", "no-such-version", message, f"Use CUDA {older}.", source)
    elif toolkit is None:
        yield Reason("unknown", "beyond-facts", f"The facts do not cover CUDA {series(query.cuda)}.", ADD_FACTS, source)
    elif query.cuda in toolkit.deleted:
        message = f"NVIDIA has deleted the nvidia/cuda images for {query.cuda}."
        fix = f"Write {series(query.cuda)} for its newest patch release, or use the portable base."
        yield Reason("warning", "base-image-missing", message, fix, toolkit.source or source)


def gcc_suits_nvcc(query: Query, facts: Facts) -> Iterator[Reason]:
    if not query.gcc:
        return
    source = facts.sources["nvcc-gcc"]
    if not query.cuda and major(query.gcc) > max(major(each.gcc[1]) for each in facts.toolkits.values()):
        yield Reason("unknown", "beyond-facts", f"No known CUDA takes GCC {query.gcc}.", ADD_FACTS, source)
    if not (toolkit := facts.toolkit(query.cuda)):
        return
    least, greatest = toolkit.gcc
    if below(greatest, query.gcc):
        message = f"CUDA {query.cuda} takes GCC {greatest} at most, not {query.gcc}."
        yield Reason("incompatible", "gcc-too-new", message, f"Use GCC {greatest} or older.", toolkit.source or source)
    elif below(query.gcc, least):
        message = f"CUDA {query.cuda} needs GCC {least} at least, not {query.gcc}."
        yield Reason("incompatible", "gcc-too-old", message, f"Use GCC {least} or newer.", toolkit.source or source)


def gcc_suits_torch(query: Query, facts: Facts) -> Iterator[Reason]:
    if not query.gcc or not (torch := facts.torch_series(query.torch)):
        return
    source = torch.source or facts.sources["torch-checks"]
    if below(query.gcc, torch.least_gcc):
        message = f"The C++{torch.cxx} headers of torch {query.torch} need GCC {torch.least_gcc}, not {query.gcc}."
        fix = f"Use GCC {torch.advised_gcc or torch.least_gcc} or newer."
        yield Reason("incompatible", "gcc-too-old", message, fix, source)
    elif torch.advised_gcc and below(query.gcc, torch.advised_gcc):
        message = f"PyTorch asks for GCC {torch.advised_gcc} from {series(query.torch or '')} on, for C++{torch.cxx}."
        yield Reason("warning", "gcc-too-old", message, f"Use GCC {torch.advised_gcc} or newer.", source)
    refused = torch.gcc_below.get(series(query.cuda or ""))
    if refused and not below(query.gcc, refused):
        # A bare major that straddles the limit: some of its releases pass.
        straddles = numbers(query.gcc) == numbers(refused)[:1] != numbers(refused)
        message = f"With CUDA {query.cuda}, torch {query.torch} itself refuses GCC {refused} and newer."
        fix = f"Use GCC {major(refused) - 1}."
        yield Reason("warning" if straddles else "incompatible", "gcc-too-new", message, fix, source)


def nvcc_knows_the_standard(query: Query, facts: Facts) -> Iterator[Reason]:
    toolkit, torch = facts.toolkit(query.cuda), facts.torch_series(query.torch)
    if toolkit and torch and toolkit.cxx < torch.cxx:
        message = f"torch {query.torch} needs C++{torch.cxx}, and nvcc {query.cuda} stops at C++{toolkit.cxx}."
        yield Reason("incompatible", "nvcc-too-old", message, "Use a newer CUDA.", facts.sources["nvcc-cxx"])


def quirks(query: Query, facts: Facts) -> Iterator[Reason]:
    versions = query.versions
    for quirk in facts.quirks.values():
        if quirk.check in (None, *query.checks) and holds(quirk.when, versions):
            yield Reason(quirk.verdict, quirk.cause, quirk.message, quirk.fix, quirk.source)


# Each with the parts of a query that it reads.
RULES = {
    toolkit_exists: "cuda",
    gcc_suits_nvcc: "gcc cuda",
    gcc_suits_torch: "gcc cuda torch",
    nvcc_knows_the_standard: "cuda torch",
    quirks: "python gcc cuda torch checks",
}
