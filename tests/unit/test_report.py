from xml.etree import ElementTree

from matrixbuild.records import store
from support.records import T4, record

PLANTED = "<script>alert(1)</script><img src=x> | [a](javascript:b)"


def test_log_text_stays_text_and_the_badge_claims_no_more_than_ran(cli, tmp_path):
    def badge():
        assert cli("report").code == 0
        return ElementTree.parse(tmp_path / "report/badge.svg").getroot().get("aria-label")

    assert badge() == "matrixbuild: not run"
    store.save(tmp_path / "images/records", "a", record("compiled", "deepspeed"))
    assert badge() == "matrixbuild: 1 compiled"
    store.save(tmp_path / "images/records", "b", record("verified", "minkowski", gpu=T4))
    store.save(
        tmp_path / "images/records",
        "c",
        record("failed", "mindspore", cause="unknown", message=PLANTED, excerpt=[PLANTED]),
    )
    assert badge() == "matrixbuild: 1 verified, 1 compiled, 1 failed"
    for text in (*((tmp_path / "report" / name).read_text() for name in ("index.html", "results.md")), cli("diff").out):
        assert "&lt;img src=x&gt;" in text and "<img" not in text


def test_someone_elses_page_is_left_alone(cli, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert (cli("report", "--out", ".").code, (tmp_path / "index.html").read_text()) == (2, "mine")
