"""The rules. Each looks at the versions that it needs, and is silent if one is not given."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from operator import attrgetter

from ...checks.model import Check
from ..facts import Facts
from ..query import SEVERITY, Query, Reason
from . import checks, compilers, gpus, prefixes, wheels

Rule = Callable[[Query, Facts], Iterator[Reason]]


class Rulebook:
    """A search asks thousands of questions that differ in one version, so each rule remembers its answers."""

    def __init__(self, facts: Facts, catalogue: Mapping[str, Check]) -> None:
        rules: list[tuple[Rule, str]] = [*compilers.RULES.items(), *wheels.RULES.items(), *gpus.RULES.items()]
        rules += prefixes.RULES.items() if facts.prefix_glibc else ()
        rules.append((partial(checks.check_reasons, catalogue=catalogue), checks.READS))
        self._rules = [_remembering(rule, reads.split(), facts) for rule, reads in rules]

    def reasons(self, query: Query) -> list[Reason]:
        """The gravest first."""
        found = [reason for rule in self._rules for reason in rule(query)]
        return sorted(found, key=lambda reason: -SEVERITY[reason.verdict])

    def refuses(self, query: Query) -> bool:
        return any(reason.verdict == "incompatible" for rule in self._rules for reason in rule(query))


def _remembering(rule: Rule, reads: list[str], facts: Facts) -> Callable[[Query], list[Reason]]:
    key_of = attrgetter(*reads)
    answers: dict[object, list[Reason]] = {}

    def answer(query: Query) -> list[Reason]:
        key = key_of(query)
        if key not in answers:
            # It is shown only what it says it reads, so a remembered answer cannot be a wrong one.
            answers[key] = list(rule(Query(**{name: getattr(query, name) for name in reads}), facts))
        return answers[key]

    return answer
