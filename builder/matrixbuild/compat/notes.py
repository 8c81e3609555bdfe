"""What `explain` and `solve` add to an answer: its assumptions, and which prebuilt wheels should exist."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from ..checks.known import packages_without_checks
from ..matrix.shapes import holds
from ..util.versions import below, cuda_variant, runs_on, series, variant_cuda
from .facts import TorchSeries
from .knowledge import Knowledge
from .query import Query, built_for, fitting_variants, listing, runs_on_all, worst
from .rules.gpus import driver_needed


@dataclass(frozen=True)
class Prebuilt:
    check: str
    name: str
    url: str
    cxx11_abi: bool
    evidence: str = "predicted"

    def __str__(self) -> str:
        abi = "C++11 ABI" if self.cxx11_abi else "pre-C++11 ABI"
        return f"predicted, not fetched or tested: the makers of {self.check} have {self.name} ({abi}) at {self.url}"


def prebuilt_wheels(query: Query, knowledge: Knowledge) -> list[Prebuilt]:
    """For the checks that are asked and those that they need. None is made for conda-forge's torch."""
    asked = [knowledge.checks[name] for name in query.checks if name in knowledge.checks]
    built = built_for(query, knowledge.facts) if asked else None
    if not (built and query.python and query.torch) or query.torch_source == "conda-forge":
        return []
    versions = {"python": query.python, "torch": query.torch, "cuda": built}
    abi = any(holds(when, versions) for when in knowledge.facts.cxx11_abi)
    found = []
    for name, check in {each.name: each for one in asked for each in (*one.needs, one)}.items():
        release = check.release(query.versions | {"cuda": query.cuda or built})
        for wheels in release.wheels if release else ():
            if release and holds(wheels.when, versions) and _run_on(wheels.archs, query):
                url = wheels.address(release.version, query.python, query.torch, built, abi)
                found.append(Prebuilt(name, unquote(url.rpartition("/")[2]), url, abi))
                break
    return found


def _run_on(archs: list[str], query: Query) -> bool:
    wanted = query.gpus or [arch.removesuffix("+PTX").rstrip("af") for arch in query.archs]
    return not archs or all(any(runs_on(arch, gpu) for arch in archs) for gpu in wanted)


TORCH_INDEX = "https://download.pytorch.org/whl"


def notes_on(query: Query, knowledge: Knowledge) -> Iterator[str]:
    facts = knowledge.facts
    torch = facts.torch_series(query.torch)
    if torch and query.torch:
        release = torch.release(query.torch)
        yield from _which_build(query, torch, release, knowledge)
        if not query.torchvision and (partners := torch.releases.get(release)):
            yield f"torch {release} goes with torchvision {partners[0]}."
        if limits := [each for each in torch.companions if "<" in each or ">" in each]:
            yield f"Beside torch {series(query.torch)}, install {listing(limits, 'and')}."
    if not query.driver and (driver := driver_needed(query, facts)):
        which = "It needs" if query.cuda or built_for(query, facts) else "The oldest build that fits needs"
        yield f"{which} driver {driver} or newer for full support."
    if query.cuda and below(query.cuda, facts.oldest_base):
        yield f"No base image is left for a CUDA before {facts.oldest_base}. `solve` names the nearest that builds."
    for name in filter(knowledge.checks.__contains__, query.checks):
        used = knowledge.checks[name].release(query.versions)
        if used and all(query.versions[axis] for axis in used.when):
            if name in packages_without_checks():
                yield f"For {name}, take {' with '.join([f'{used.package}=={used.version}', *used.packages])}."
            else:
                yield f"The {name} check uses {used.package} {used.version}."
    for wheel in prebuilt_wheels(query, knowledge):
        yield f"A wheel is {wheel}"


def _which_build(query: Query, torch: TorchSeries, release: str, knowledge: Knowledge) -> Iterator[str]:
    """Said whenever a plain `pip install` would not give what the answer rests on."""
    if query.torch_source == "conda-forge":
        return
    if built := built_for(query, knowledge.facts):
        variants = [cuda_variant(built)]
    else:
        verdicts = {
            variant: worst(
                knowledge.reasons(query.having(dict.fromkeys(("cuda", "torch_cuda"), variant_cuda(variant))))
            )
            for variant in fitting_variants(query, knowledge.facts)
        }
        variants = [variant for variant, verdict in verdicts.items() if verdict == "ok"]
        variants = variants or [variant for variant, verdict in verdicts.items() if verdict == "warning"]
    if not variants or torch.pypi in variants or variants[0] not in torch.variants:
        return
    runs = runs_on_all(torch.pypi, query.gpus, torch, knowledge.facts)
    catch = "" if runs else f", which does not run on {'all of these GPUs' if query.gpus[1:] else 'this GPU'}"
    yield f"This takes the {listing(variants)} build of torch. A plain `pip install` gives {torch.pypi}{catch}."
    yield f"To get it: pip install torch=={release} --index-url {TORCH_INDEX}/{variants[0]}"
