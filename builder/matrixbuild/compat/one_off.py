"""A whole combination from a few versions, with no matrix file."""

from dataclasses import replace
from itertools import product
from pathlib import Path

from ..matrix.model import Combination
from ..matrix.requirements import Requirements, read_requirements
from ..util.errors import MatrixbuildError
from ..util.versions import cuda_variant
from .constraints import Constraints, VersionOptions, read_constraints
from .knowledge import Knowledge
from .nearest import nearest_to
from .resolve import WIDE_ARCH
from .solve import cannot_build, clash, solve

_REQUIRED = ("python", "gcc", "cuda", "torch")


def one_off(
    options: VersionOptions,
    requirements_file: Path | None,
    archs: tuple[str, ...],
    checks: tuple[str, ...],
    knowledge: Knowledge,
    has_own_base: bool = False,
) -> tuple[Combination, list[str]]:
    """Options win over a requirements file. Returns the combination, and what to tell the user."""
    requirements = read_requirements(requirements_file, options.python) if requirements_file else Requirements()
    pins = dict(requirements.versions)
    if options.torch:  # The file's torchvision, variant and toolkit belong to the file's torch.
        pins = {name: version for name, version in pins.items() if name == "python"}
    constraints = read_constraints(options.with_software(pins | options.software), archs, checks, knowledge.facts)
    combination = _as_given(constraints) or _filled_in(constraints, knowledge, has_own_base)
    combination = replace(combination, pip=tuple(sorted(set(requirements.packages))))
    return combination, [*dict.fromkeys(requirements.notes), f"The combination is {combination.id}."]


def _as_given(constraints: Constraints) -> Combination | None:
    fixed = constraints.fixed
    if not (fixed.python and fixed.gcc and fixed.cuda and fixed.torch):
        return None
    variant = cuda_variant(fixed.torch_cuda) if fixed.torch_cuda else None
    return Combination(fixed.python, fixed.gcc, fixed.cuda, fixed.torch, fixed.torchvision, variant, fixed.torch_source)


def _filled_in(constraints: Constraints, knowledge: Knowledge, has_own_base: bool) -> Combination:
    fixed = constraints.fixed
    # The cards add to --arch: their own architectures if some compiler has them all, else any that they run.
    choices = (
        [(*fixed.archs, *more) for more in (fixed.gpus, [WIDE_ARCH])] if fixed.archs and fixed.gpu else [fixed.archs]
    )
    # A check that cannot apply is recorded as unsupported, which is an answer too.
    attempts = (
        solve(replace(constraints, fixed=replace(fixed, archs=archs, checks=checks)), knowledge, 1, guess)
        for guess, checks, archs in product((False, True), (fixed.checks, ()), choices)
    )
    solutions = next(filter(None, attempts), None)
    if solutions and not (has_own_base or fixed.cuda) and "cuda" in cannot_build(solutions[0].query, knowledge.facts):
        solutions = None
    if not solutions:
        constraints = replace(constraints, fixed=replace(fixed, archs=choices[-1]))
        moves = [move for each in nearest_to(constraints, knowledge, 1) for move in each.moved]
        raise MatrixbuildError(
            f"These cannot work together: {' '.join(clash(constraints, knowledge))}. `matrixbuild explain` says why.\n"
            + "".join(f"The nearest moves {move}\n" for move in moves)
            + "To build them anyway, give --python, --gcc, --cuda and --torch, with --try-anyway."
        )
    typed = {axis: version for axis in _REQUIRED if (version := getattr(constraints.fixed, axis)) and axis != "torch"}
    return replace(solutions[0].combination, **typed)
