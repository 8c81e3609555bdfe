"""Rules about architectures, the GPU and its driver."""

from collections.abc import Iterator
from dataclasses import replace
from shlex import quote

from ...util.versions import below, major, numbers, plain_arch, runs_on, series, variant_cuda
from ..facts import Facts
from ..query import Query, Reason, Verdict, built_for, fitting_variants, listing, possible_variants, runs_on_all
from ..resolve import archs_for, default_arch
from .compilers import ADD_FACTS


def compilers_know_the_archs(query: Query, facts: Facts) -> Iterator[Reason]:
    toolkit, torch = facts.toolkit(query.cuda), facts.torch_series(query.torch)
    for arch in map(plain_arch, query.archs):
        knowing = sorted((cuda for cuda, each in facts.toolkits.items() if arch in each.archs), key=numbers)
        if not knowing and (not toolkit or query.cuda == max(facts.toolkits, key=numbers)):
            message = f"No known CUDA has the architecture {arch}."
            yield Reason("unknown", "beyond-facts", message, ADD_FACTS, facts.sources["nvcc-archs"])
            continue
        if toolkit and arch not in toolkit.archs:
            message = f"nvcc {query.cuda} cannot compile for {arch}."
            fix = f"Use CUDA {knowing[0]} to {knowing[-1]}." if knowing else f"Use one of {listing(toolkit.archs)}."
            yield Reason(
                "incompatible", "arch-unsupported", message, fix, toolkit.source or facts.sources["nvcc-archs"]
            )
        if torch and arch not in torch.archs:
            first = min((name for name, each in facts.torch.items() if arch in each.archs), key=numbers, default=None)
            message = f"torch {query.torch} does not take {arch} in TORCH_CUDA_ARCH_LIST."
            fix = f"Use torch {first}, or another architecture." if first else "Use another architecture."
            yield Reason(
                "incompatible", "arch-unsupported", message, fix, torch.source or facts.sources["torch-checks"]
            )


def extension_runs_on_the_gpus(query: Query, facts: Facts) -> Iterator[Reason]:
    source, toolkit, torch = (facts.sources["nvcc-archs"], facts.toolkit(query.cuda), facts.torch_series(query.torch))
    for gpu in query.gpus:
        if toolkit and numbers(gpu) < min(map(numbers, toolkit.archs)):
            message = f"CUDA {query.cuda} has dropped GPUs of architecture {gpu}."
            last = max((cuda for cuda, each in facts.toolkits.items() if gpu in each.archs), key=numbers, default=None)
            fix = f"Use CUDA {last} or older." if last else "Use a newer GPU."
            yield Reason("incompatible", "arch-unsupported", message, fix, source)
        elif query.archs:
            if not any(runs_on(arch, gpu) for arch in query.archs):
                message = f"Code for {listing(query.archs, 'and')} does not run on a GPU of architecture {gpu}."
                fix = f"Add {gpu}, or an older one with +PTX."
                yield Reason("incompatible", "no-kernel-image", message, fix, source)
        elif toolkit and (gpu not in toolkit.archs or (torch and gpu not in torch.archs)):
            nearest = default_arch(query.cuda or "", query.torch or "", gpu, facts)
            lacking = f"nvcc {query.cuda}" if gpu not in toolkit.archs else f"torch {query.torch}"
            message = f"{lacking} does not know {gpu}, so a build that detects this GPU fails. {nearest} runs on it."
            archs = ";".join(archs_for(query.cuda or "", query.torch or "", query.gpus, facts))
            yield Reason("warning", "arch-unsupported", message, f"Set TORCH_CUDA_ARCH_LIST={quote(archs)}.", source)


def wheel_runs_on_the_gpus(query: Query, facts: Facts) -> Iterator[Reason]:
    torch, variants = facts.torch_series(query.torch), possible_variants(query, facts)
    if not query.gpu or not variants or fitting_variants(query, facts):
        return
    # Where each card has some build, it is the mixture that has none.
    left_out = [gpu for gpu in query.gpus if not any(runs_on_all(each, [gpu], torch, facts) for each in variants)]
    name = f"torch {query.torch}" if query.torch else "torch"
    cards = listing(left_out) if left_out else f"{listing(query.gpus, 'and')} alike"
    builds = f"builds of {name} hold" if variants[1:] else f"build of {name} holds"
    message = f"The {listing(variants, 'and')} {builds} no code that runs on architecture {cards}."
    if query.torch_source == "pypi" and torch and variants == [torch.pypi]:
        message += " That is the one on PyPI."
    verdict: Verdict = "unknown" if query.torch_source == "conda-forge" else "incompatible"
    yield Reason(verdict, "no-kernel-image", message, _build_that_runs(query, facts), facts.sources["torch-archs"])


def _build_that_runs(query: Query, facts: Facts) -> str:
    """Only builds that exist are named: one of this torch, else one of the nearest."""
    torch, names = facts.torch_series(query.torch), sorted(facts.torch, key=numbers)
    place = names.index(series(query.torch or "")) if torch else len(names)
    for name in sorted(names, key=lambda each: abs(names.index(each) - place)):
        other = facts.torch[name]
        if running := [each for each in other.variants if runs_on_all(each, query.gpus, other, facts)]:
            if other is not torch:
                return f"Use a torch that does, such as {other.release(name)}+{running[0]}."
            return f"Use {query.torch}+{running[0]}" + ("." if running[0] == other.pypi else ", from PyTorch's index.")
    return (
        "No known torch runs on all of these. Use a separate one for each GPU."
        if query.gpus[1:]
        else "Build torch yourself."
    )


def wheel_runs_on_the_archs(query: Query, facts: Facts) -> Iterator[Reason]:
    """An extension may be compiled for a GPU on which torch itself then cannot run."""
    is_one_build = query.torch_cuda or query.torch_source == "pypi"
    for arch in query.archs if is_one_build and not query.gpu else ():
        for reason in wheel_runs_on_the_gpus(query.having({"gpu": plain_arch(arch).rstrip("af")}), facts):
            if reason.verdict == "incompatible":
                yield replace(reason, verdict="warning")


def _newest_cuda(query: Query, facts: Facts) -> str | None:
    """Of the toolkit and of torch's build. Where the build is open, the oldest that fits."""
    variants = fitting_variants(query, facts) or possible_variants(query, facts)
    oldest_build = min(map(variant_cuda, variants), key=numbers, default=None)
    return max(filter(None, (query.cuda, built_for(query, facts) or oldest_build)), key=numbers, default=None)


def driver_needed(query: Query, facts: Facts) -> str | None:
    """The oldest that runs this with no limits, and is as new as the first CUDA that knew each GPU."""
    if not (toolkit := facts.toolkit(_newest_cuda(query, facts))):
        return None
    return max(toolkit.driver, *filter(None, map(facts.first_driver, query.gpus)), "0", key=numbers)


def driver_runs_the_gpus(query: Query, facts: Facts) -> Iterator[Reason]:
    oldest = min((each.driver for each in facts.toolkits.values()), key=numbers)
    for gpu in query.gpus:
        first = facts.first_driver(gpu)
        if query.driver and first and first != oldest and major(query.driver) < major(first):
            message = f"A GPU of architecture {gpu} needs driver {major(first)} or later, not {query.driver}."
            yield Reason("incompatible", "driver-too-old", message, "Upgrade the driver.", facts.sources["driver"])


def driver_is_new_enough(query: Query, facts: Facts) -> Iterator[Reason]:
    if not query.driver or not (cuda := _newest_cuda(query, facts)):
        return
    least, toolkit, source = facts.least_driver(cuda), facts.toolkit(cuda), facts.sources["driver"]
    if least and below(query.driver, least):
        name = major(cuda) if major(cuda) in facts.least_drivers else series(cuda)
        message = f"CUDA {name} needs driver {least}, not {query.driver}."
        running = [version for version, each in facts.toolkits.items() if not below(query.driver, each.driver)]
        fix = f"Upgrade the driver, or use CUDA {max(running, key=numbers)}." if running else "Upgrade the driver."
        yield Reason("incompatible", "driver-too-old", message, fix, source)
    elif toolkit and below(query.driver, toolkit.driver):
        message = (
            f"Driver {query.driver} runs CUDA {cuda} only through minor-version compatibility: "
            f"PTX does not load, and nvidia/cuda images may refuse to start."
        )
        yield Reason("warning", "driver-too-old", message, f"Upgrade to driver {toolkit.driver}.", source)


# Each with the parts of a query that it reads.
RULES = {
    compilers_know_the_archs: "cuda torch archs",
    extension_runs_on_the_gpus: "cuda torch archs gpu",
    wheel_runs_on_the_gpus: "cuda torch torch_cuda torch_source gpu",
    wheel_runs_on_the_archs: "torch torch_cuda torch_source archs gpu",
    driver_runs_the_gpus: "gpu driver",
    driver_is_new_enough: "cuda torch torch_cuda torch_source gpu driver",
}
