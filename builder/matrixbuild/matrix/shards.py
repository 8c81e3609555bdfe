"""Splits a matrix between machines."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..errors import InputError
from ..versions import numbers
from .model import Combination

GITHUB_JOB_LIMIT = 256


def read_shard(text: str) -> tuple[int, int]:
    parts = re.fullmatch(r"\s*([0-9]{1,6})\s*/\s*([0-9]{1,6})\s*", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise InputError(f"--shard {text[:60]!r} is not I/N with I from 1 to N. Write it like 2/8.")
    return int(parts[1]), int(parts[2])


def _layers(each: Combination) -> tuple[object, ...]:
    """In the order of the Dockerfile's stages, so that neighbours share the most."""
    torch = (numbers(each.torch), each.torch_variant or "", each.torch_source or "")
    return numbers(each.cuda), numbers(each.python), torch, numbers(each.gcc), each.id


def shards(combinations: Sequence[Combination], count: int) -> list[list[Combination]]:
    """Their sizes differ by one at most. With more shards than combinations, the last are empty."""
    ordered = sorted(combinations, key=_layers)
    size, larger = divmod(len(ordered), count)
    starts = [index * size + min(index, larger) for index in range(count + 1)]
    return [ordered[start:end] for start, end in pairwise(starts)]
