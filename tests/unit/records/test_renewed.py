"""MinkowskiEngine and the catalogue had full headers in 0.1, and have light ones by default now."""

import pytest

from matrixbuild.records import store
from matrixbuild.records.model import Keys
from support.records import COMBINATION, H100, record

STALE = {"keys": Keys(recipe="of an earlier release")}


@pytest.mark.parametrize(
    ("old", "new", "is_still_shown"),
    [
        (STALE, {}, False),
        (STALE | {"status": "failed"}, {"status": "failed"}, False),
        ({}, {}, True),
        (STALE, STALE, True),
        (STALE, {"status": "failed"}, True),
        (STALE, {"status": "error"}, True),
        (STALE, {"archs": ["9.0"]}, True),
        (STALE, {"base": "nvidia"}, True),
        (STALE | {"status": "failed"}, {}, True),
        (STALE | {"status": "verified", "gpu": H100}, {}, True),
    ],
)
def test_only_the_same_status_takes_the_place_of_a_stale_row(cli, tmp_path, old, new, is_still_shown):
    for name, fields in {"full": old, "light": new}.items():
        made = record(**{"status": "compiled", "check": "minkowski", "headers": name} | fields)
        store.save(tmp_path / "images/records", name, made)
    rows = cli("results", "--json", "--only", COMBINATION.id, "--check", "minkowski").json["results"]
    assert {row["headers"] for row in rows if row["time"]} == ({"full", "light"} if is_still_shown else {"light"})
