"""The combinations nearest to some declared versions that can be built, and that the GPUs run."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..matrix.model import AXES, Combination
from ..util.versions import MOVING, cuda_variant, major, numbers, series, variant_cuda
from .constraints import Constraints, VersionOptions, read_constraints
from .explain import all_reasons, gccs, pythons
from .facts import Facts
from .knowledge import Knowledge
from .query import SEVERITY, Query, listing
from .solve import Solution, cannot_build, complete, is_sound

# From the one that matters most to a project's code.
MOVABLE = ("torch", "torchvision", "torch_cuda", "cuda", "python", "gcc")


@dataclass(frozen=True)
class Move:
    axis: str
    declared: str
    chosen: str
    why: str

    def __str__(self) -> str:
        return f"{self.axis} {self.declared} -> {self.chosen}: {self.why}"


@dataclass(frozen=True)
class Candidate:
    solution: Solution
    archs: tuple[str, ...]  # What to compile for the cards. Empty with no cards.
    moved: tuple[Move, ...]

    @property
    def combination(self) -> Combination:
        return self.solution.combination


def nearest(
    declared: Mapping[str, str],
    cards: Sequence[str],
    driver: str | None,
    knowledge: Knowledge,
    checks: Sequence[str] = (),
    limit: int = 5,
) -> list[Candidate]:
    """Nearest first, and empty if nothing runs on all the cards.

    `declared` gives a version or a range for any of python, gcc, cuda, torch, torch_cuda and torchvision:
    `1.10`, `2.0.1+cu118`, `>=3.8,<3.9`. A `torch_source` in it never moves. `cards` are names or architectures.
    """
    given = {axis: _as_range(text) if axis in AXES else text for axis, text in declared.items()}
    wanted = read_constraints(
        VersionOptions(**given, gpu=tuple(cards), driver=driver), (), tuple(checks), knowledge.facts
    )
    return nearest_to(wanted, knowledge, limit)


def _as_range(text: str) -> str:
    """Projects also write `CUDA 12` and `3.6+`."""
    text = text.strip()
    if whole := re.fullmatch(r"=*([0-9]+)(?:\.[x*])?", text):
        return f">={whole[1]},<={whole[1]}"
    return f">={text[:-1]}" if text.endswith("+") else text


def nearest_to(wanted: Constraints, knowledge: Knowledge, limit: int) -> list[Candidate]:
    facts = knowledge.facts
    ranked = sorted(_solutions(wanted, knowledge), key=lambda each: _distance(each, wanted, facts))
    return [Candidate(each, each.archs(facts), tuple(_moves(each.query, wanted, knowledge))) for each in ranked[:limit]]


def _solutions(wanted: Constraints, knowledge: Knowledge) -> Iterator[Solution]:
    """One for each series of torch and each toolkit of its majors."""
    facts = knowledge.facts
    typed = {series(wanted.fixed.cuda): wanted.fixed.cuda} if wanted.fixed.cuda else {}
    toolkits = [typed.get(cuda, cuda) for cuda, toolkit in facts.toolkits.items() if toolkit.tag]
    for known in facts.torch.values():
        releases = sorted(known.releases, key=numbers, reverse=True)
        releases.sort(key=lambda each: not any(wanted.admits("torchvision", vision) for vision in known.releases[each]))
        torch = next((each for each in releases if wanted.admits("torch", each)), releases[0] if releases else None)
        majors = {major(variant_cuda(variant)) for variant in known.variants}
        for cuda in toolkits:
            if torch and major(cuda) in majors and (solution := _fitted(torch, cuda, wanted, knowledge)):
                yield solution


def _fitted(torch: str, cuda: str, wanted: Constraints, knowledge: Knowledge) -> Solution | None:
    """Each other declared version is kept if it goes with this torch and CUDA, else the nearest that does."""
    facts, kept = knowledge.facts, wanted
    for axis in MOVABLE:
        kept = kept.without(axis)

    def attempt(constraints: Constraints) -> Solution | None:
        built = constraints.fixed.torch_cuda
        solution = complete(torch, cuda, cuda_variant(built) if built else None, constraints, knowledge)
        return solution if solution and is_sound(solution, facts) else None

    if not (best := attempt(kept)):
        return None
    for axis, others in (("torch_cuda", []), ("torchvision", []), ("python", pythons(facts)), ("gcc", gccs(facts))):
        if not _declared(wanted, axis):
            continue
        fixed = getattr(wanted.fixed, axis)
        others = sorted(others, key=lambda each: (_gap(axis, each, wanted), _age(axis, each, wanted)))
        for value in [fixed, *others] if fixed else others:
            trial = replace(kept, fixed=kept.fixed.having({axis: value}))
            if solution := attempt(trial):
                kept, best = trial, solution
                break
    return best


def _declared(wanted: Constraints, axis: str) -> str:
    return getattr(wanted.fixed, axis) or str(wanted.ranges.get(axis, ""))


def _bounds(wanted: Constraints, axis: str) -> list[str]:
    """The versions that the declaration names."""
    fixed = getattr(wanted.fixed, axis)
    return [fixed] if fixed else [each.version.removesuffix(".*") for each in wanted.ranges.get(axis, ())]


def _position(version: str) -> float:
    return 1e6 if version in MOVING else sum(part / 100**place for place, part in enumerate(numbers(version)[:3]))


def _gap(axis: str, version: str | None, wanted: Constraints) -> float:
    if version is None or wanted.admits(axis, version):
        return 0
    # Never 0: a version on an open bound is still outside.
    return 1e-9 + min(abs(_position(version) - _position(bound)) for bound in _bounds(wanted, axis))


def _age(axis: str, version: str, wanted: Constraints) -> float:
    """Within a range the newest comes first, but `>=1.7` alone tells of code that was written for 1.7."""
    operators = {each.operator for each in wanted.ranges.get(axis, ())}
    return _position(version) if operators & {">", ">="} and not operators & {"<", "<="} else -_position(version)


def _distance(solution: Solution, wanted: Constraints, facts: Facts) -> tuple[object, ...]:
    """torch matters most to a project's code. Once it has moved, the declared CUDA is not worth a warning."""
    query = solution.query
    gaps = {axis: _gap(axis, getattr(query, axis), wanted) for axis in MOVABLE}
    if not _declared(wanted, "torch"):
        gaps["torch"] = gaps["torchvision"]
    moves = sum(map(bool, gaps.values()))
    only_ptx = not query.archs and any(arch.endswith("+PTX") for arch in solution.archs(facts))
    return (
        gaps["torch"],
        only_ptx,
        0 if gaps["torch"] else moves,
        len(solution.reasons),
        moves,
        gaps["cuda"],
        gaps["python"],
        _age("torch", query.torch or "", wanted),
        # With nothing else to tell them apart, the build that a plain `pip install` gives.
        query.torch_source != "pypi",
        _age("cuda", query.cuda or "", wanted),
    )


def _moves(chosen: Query, wanted: Constraints, knowledge: Knowledge) -> Iterator[Move]:
    for axis in MOVABLE:
        if _gap(axis, version := getattr(chosen, axis), wanted):
            yield Move(axis, _declared(wanted, axis), version, _why(axis, chosen, wanted, knowledge))


def _why(axis: str, chosen: Query, wanted: Constraints, knowledge: Knowledge) -> str:
    """What stands against the declared version: beside the machine and the versions that matter more."""
    facts = knowledge.facts
    version = getattr(wanted.fixed, axis) or _nearest_admitted(axis, getattr(chosen, axis), wanted, facts)
    if version is None:
        return f"matrixbuild knows no such {axis}."
    in_the_image = "cuda" if axis == "torch_cuda" else axis
    if too_old := cannot_build(Query().having({in_the_image: version}), facts):
        return too_old[in_the_image]
    settled = {each: getattr(chosen, each) for each in MOVABLE[: MOVABLE.index(axis)]}
    if not _declared(wanted, "torch_cuda"):
        settled.pop("torch_cuda", None)
    trial = wanted.fixed.without(*MOVABLE).having({**settled, axis: version})
    accepted = knowledge.reasons(chosen)
    reasons = [each for each in all_reasons(trial, knowledge) if each not in accepted]
    reason = max(reasons, key=lambda each: (SEVERITY[each.verdict], each.cause == "arch-unsupported"), default=None)
    if reason and reason.verdict == "unknown":
        return f"{reason.message} {reason.fix}"
    if reason and (axis != "torch" or reason.verdict == "incompatible"):
        return reason.message
    if axis == "torch" and (known := facts.torch_series(version)):
        variants = [known.pypi] if wanted.fixed.torch_source == "pypi" else known.variants
        if too_old := cannot_build(Query(cuda=max(map(variant_cuda, variants), key=numbers)), facts):
            return f"torch {version} is built for CUDA {listing(map(variant_cuda, variants))}. {too_old['cuda']}"
    return "The other chosen versions require it."


def _nearest_admitted(axis: str, chosen: str, wanted: Constraints, facts: Facts) -> str | None:
    releases = {release: visions for each in facts.torch.values() for release, visions in each.releases.items()}
    known = {
        "torch": list(releases),
        "torchvision": [vision for visions in releases.values() for vision in visions],
        "cuda": list(facts.toolkits),
        "python": ["2.7", "3.5", "3.6", *pythons(facts)],
        "gcc": gccs(facts, oldest=4),
    }[axis]
    admitted = [each for each in known if wanted.admits(axis, each)]
    return min(admitted, key=lambda each: abs(_position(each) - _position(chosen)), default=None)
