"""Prints the figures of a finished benchmark."""

import json
import sys
from pathlib import Path
from typing import Any


def clock(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else "{}:{:02}".format(*divmod(round(seconds), 60))


def spent(run: dict[str, Any]) -> str:
    cpu, stolen = run["cpu_seconds"] / 60, run["stolen_seconds"] / 60
    return f"{clock(run['seconds'])}, {cpu:.1f} CPU-min ({stolen:.1f} more stolen), {run['peak_bytes'] / 1e9:.1f} GB"


def agreement(ours: dict[str, Any], upstream: dict[str, Any]) -> str:
    exports = "the same" if ours["exports"] == upstream["exports"] else "DIFFERENT"
    numbers = (zip(ours["numbers"][name], values, strict=True) for name, values in upstream["numbers"].items())
    gaps = [abs(one - other) for pairs in numbers for one, other in pairs]
    return f"{len(upstream['exports'])} exports, {exports}; {len(gaps)} numbers, at most {max(gaps):.1e} apart"


def main(out: Path) -> None:
    baseline, product = (json.loads((out / f"{side}.json").read_text()) for side in ("baseline", "product"))
    cold = product["cold"]
    print(f"baseline: {spent(baseline['cold'])}")
    print(f"cold: {spent(cold)}; {baseline['cold']['seconds'] / cold['seconds']:.2f} times as fast")
    for name in ("unchanged", "dependency"):
        run = product[name]
        print(f"{name}: {spent(run)}; {run['seconds'] / cold['seconds']:.1%} of cold; redone: {run['redone']}")
    for id, image in product["images"].items():
        steps, upstream = cold["steps"][id], baseline["images"][id]
        print(f"{id}: {image['bytes'] / 1e9:.2f} GB")
        for step, seconds in steps.items():
            print(f"  {step}: {seconds / 60:.1f} CPU-min")
        theirs = upstream["minkowski_cpu_seconds"]
        print(f"  upstream minkowski: {theirs / 60:.1f} CPU-min; ours is {steps['minkowski compile'] / theirs:.1%}")
        print(f"  {agreement(image['minkowski'], upstream['minkowski'])}")
    first = next(iter(product["images"].values()))["bytes"]
    for gcc, added in product["gcc_bytes"].items():
        print(f"GCC {gcc}: adds {added / 1e9:.2f} GB, {added / first:.1%} of the first image")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
