"""Rules about what a prefix can hold. They apply only if the run is for one."""

from collections.abc import Iterator

from ...util.versions import below, series
from ..facts import Facts
from ..query import Query, Reason, built_for

FIRST_TOOLKIT = "12.0"
NO_TOOLKIT, GLIBC_TOO_OLD = "no-conda-toolkit", "glibc-too-old"


def conda_forge_has_toolkit(query: Query, facts: Facts) -> Iterator[Reason]:
    if query.cuda and below(query.cuda, FIRST_TOOLKIT):
        message = f"conda-forge has no nvcc for CUDA {series(query.cuda)}. Its first is {FIRST_TOOLKIT}."
        source = "conda-forge's cuda-nvcc-impl"
        yield Reason("incompatible", NO_TOOLKIT, message, f"Use CUDA {FIRST_TOOLKIT} or later, or an image.", source)


def glibc_runs_torch(query: Query, facts: Facts) -> Iterator[Reason]:
    """conda-forge's own builds are left to its solver."""
    if not (facts.prefix_glibc and query.torch) or query.torch_source == "conda-forge":
        return
    is_new = not below(query.torch, "2.7") or (series(query.torch) == "2.6" and built_for(query, facts) == "12.6")
    needed = "2.28" if is_new else "2.17"
    if below(facts.prefix_glibc, needed):
        message = f"The wheels of torch {query.torch} need glibc {needed}, and this machine has {facts.prefix_glibc}."
        source = "github.com/pytorch/pytorch/issues/141565"
        yield Reason("incompatible", GLIBC_TOO_OLD, message, "Use an older torch, or an image.", source)


RULES = {conda_forge_has_toolkit: "cuda", glibc_runs_torch: "torch torch_cuda torch_source cuda gpu"}
