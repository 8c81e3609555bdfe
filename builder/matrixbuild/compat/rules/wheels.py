"""Rules about which torch and torchvision builds exist, and what they were built for."""

from collections.abc import Iterator

from ...util.versions import below, cuda_variant, major, numbers, series, variant_cuda, within
from ..facts import Facts, TorchSeries
from ..query import Query, Reason, built_for, fitting_variants, listing
from ..resolve import closest_variant
from .compilers import ADD_FACTS


def _source(torch: TorchSeries | None, facts: Facts) -> str:
    return torch.source if torch and torch.source else facts.sources["torch-releases"]


def _elsewhere(query: Query) -> bool:
    """conda-forge makes its own builds, so what is known of the wheels cannot rule them out."""
    return query.torch_source == "conda-forge"


def torch_exists(query: Query, facts: Facts) -> Iterator[Reason]:
    torch = facts.torch_series(query.torch)
    if query.torch and not (torch and any(within(release, query.torch) for release in torch.releases)):
        message = f"The facts do not cover torch {query.torch}."
        yield Reason("unknown", "beyond-facts", message, ADD_FACTS, _source(torch, facts))


def python_has_wheels(query: Query, facts: Facts) -> Iterator[Reason]:
    if not query.python:
        return
    python, torch = series(query.python), facts.torch_series(query.torch)
    source = _source(torch, facts)
    if not query.torch and all(below(each.python[1], python) for each in facts.torch.values()):
        yield Reason("unknown", "beyond-facts", f"No known torch has wheels for Python {python}.", ADD_FACTS, source)
    if torch is None or (torch.python2 and python == "2.7"):
        return
    first, last = torch.python[0], torch.last_python.get(query.torch or "", torch.python[1])
    if not (below(python, first) or below(last, python)):
        return
    message = f"torch {query.torch} has wheels for Python {first} to {last}, not {python}."
    fix = f"Use Python {first if below(python, first) else last}."
    if python == "3.1":
        fix += " Did you mean 3.10?"
    if _elsewhere(query):
        yield Reason("unknown", "beyond-facts", f"{message} conda-forge may differ.", fix, source)
    elif python == torch.python_without_torchvision:
        message = f"torch {query.torch} has a wheel for Python {python}, but its torchvision has none."
        yield Reason("incompatible" if query.torchvision else "warning", "python-torch-mismatch", message, fix, source)
    else:
        yield Reason("incompatible", "python-torch-mismatch", message, fix, source)


def torchvision_is_the_partner(query: Query, facts: Facts) -> Iterator[Reason]:
    if not (wanted := query.torchvision):
        return
    torch = facts.torch_series(query.torch)
    source = _source(torch, facts)
    own = torch.releases.items() if torch else ()
    partners = [each for release, visions in own if within(release, query.torch or "") for each in visions]
    if any(within(partner, wanted) for partner in partners):
        return
    owners = [
        release
        for each in facts.torch.values()
        for release, visions in each.releases.items()
        if any(within(vision, wanted) for vision in visions)
    ]
    same_series = any(series(partner) == series(wanted) for partner in partners)
    if not owners and (same_series or not partners):
        yield Reason("unknown", "beyond-facts", f"The facts do not cover torchvision {wanted}.", ADD_FACTS, source)
    elif partners and not (same_series and _elsewhere(query)):
        made_for = f", which was made for torch {owners[-1]}" if owners else ""
        message = f"torch {query.torch} goes with torchvision {listing(partners)}, not {wanted}{made_for}."
        fix = f"Use torchvision {max(partners, key=numbers)}."
        yield Reason("incompatible", "torchvision-mismatch", message, fix, source)


def variant_exists(query: Query, facts: Facts) -> Iterator[Reason]:
    if not query.torch_cuda or _elsewhere(query):
        return
    variant, torch = cuda_variant(query.torch_cuda), facts.torch_series(query.torch)
    source = _source(torch, facts)
    if torch is None:
        if not query.torch and variant not in facts.wheel_archs:
            yield Reason("unknown", "beyond-facts", f"The facts cover no {variant} wheel.", ADD_FACTS, source)
    elif variant not in torch.variants:
        message = f"PyTorch lists {listing(torch.variants, 'and')} wheels of torch {query.torch}, but no {variant}."
        fix = f"Use {query.torch}+{closest_variant(torch.variants, query.torch_cuda) or torch.pypi}."
        # Versions that PyTorch never used for wheels come from conda-forge's and NVIDIA's own builds.
        unsure = variant in torch.unconfirmed_variants or (variant not in facts.wheel_archs and not query.torch_source)
        yield Reason("unknown" if unsure else "incompatible", "torch-variant-missing", message, fix, source)
    elif query.torch_source == "pypi" and variant != torch.pypi:
        message = f"PyPI's torch {query.torch} is the {torch.pypi} build, not {variant}."
        yield Reason("incompatible", "torch-variant-missing", message, "Leave out torch_source.", source)


def nvcc_matches_torch(query: Query, facts: Facts) -> Iterator[Reason]:
    torch, built = facts.torch_series(query.torch), built_for(query, facts)
    if not query.cuda or not (torch or built):
        return
    source, name = facts.sources["torch-checks"], f"torch {query.torch}" if query.torch else "torch"
    offered = [variant_cuda(variant) for variant in torch.variants] if torch else []
    fitting = closest_variant(fitting_variants(query.without("torch_cuda", "torch_source"), facts), query.cuda)
    # An older torch does not compare them, but its headers and libraries are still those of its own CUDA.
    refuses, warns = (
        ("cannot work with", "differs from") if torch and not torch.checks_nvcc else ("refuses", "warns about")
    )
    other_build = f", or torch {query.torch}+{fitting}" if fitting and variant_cuda(fitting) != built else ""
    if built is None:
        message = f"{name} is built for CUDA {listing(offered)}, and {refuses} an nvcc of another major ({query.cuda})."
        yield Reason("incompatible", "cuda-torch-mismatch", message, f"Use CUDA {listing(offered)}.", source)
    elif major(built) != major(query.cuda):
        message = f"This {name} is built for CUDA {built}, and {refuses} an nvcc of another major ({query.cuda})."
        yield Reason("incompatible", "cuda-torch-mismatch", message, f"Use CUDA {built}{other_build}.", source)
    elif series(built) != series(query.cuda):
        message = f"{name} for CUDA {built} {warns} nvcc {query.cuda}, but usually compiles."
        yield Reason("warning", "cuda-minor-mismatch", message, f"To match, use CUDA {built}{other_build}.", source)


# Each with the parts of a query that it reads.
RULES = {
    torch_exists: "torch",
    python_has_wheels: "python torch torchvision torch_source",
    torchvision_is_the_partner: "torch torchvision torch_source",
    variant_exists: "torch torch_cuda torch_source",
    nvcc_matches_torch: "cuda torch torch_cuda torch_source gpu",
}
