import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from matrixbuild.matrix.model import Combination
from matrixbuild.records import store
from support.records import H100, T4, record

PLANTED = "</pre><script>document.title = 'owned'</script><img src=x onerror=\"document.title = 'owned'\">"
NEWER = Combination("3.12", "13", "12.8", "2.8.0")


@pytest.fixture
def page(cli, tmp_path):
    (tmp_path / "matrix.yaml").write_text("combinations: [{python: 3.10, gcc: 11, cuda: 11.8, torch: 2.5.1}]")
    records = [
        record("verified", gpu=T4),
        record("verified", gpu=H100),
        record("failed", "minkowski", cause="unknown", message=PLANTED, fix="Mend it.", excerpt=[PLANTED, "x" * 400]),
        record("compiled", combination=NEWER),
    ]
    for number, each in enumerate(records):
        store.save(tmp_path / "images/records", str(number), each)
    cli("report")
    with sync_playwright() as playwright:
        opened = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests = []
        opened.on("request", lambda request: requests.append(request.url))
        opened.goto((tmp_path / "report/index.html").as_uri())
        yield opened
        assert len(requests) == 1


def test_each_filter_narrows_the_grid_and_clear_restores_it(page):
    rows, cells = page.locator("tbody tr:visible"), page.locator("summary:visible")
    for name, value in {
        "cuda": "12.8",
        "torch": "2.8.0",
        "torchvision": "0.23.0",
        "python": "3.12",
        "gcc": "13",
    }.items():
        page.select_option(f"[name={name}]", value)
        expect(rows).to_contain_text(["CUDA 12.8"])
        expect(rows).to_have_count(1)
        page.click("text=Clear")
        expect(rows).to_have_count(2)
    page.select_option("[name=gpu]", "H100")
    expect(cells).to_have_text(["✔✔ verified on H100 [7.5+PTX]"])
    page.select_option("[name=check]", "minkowski")
    expect(page.locator("#nothing")).to_be_visible()


def test_a_cell_opens_to_its_evidence_as_text_and_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.click("details.failed summary")
    cell = page.locator("details.failed")
    for words in (PLANTED, "Mend it.", "2026-01-01", "✘ failed", "matrixbuild --only cuda11.8"):
        expect(cell).to_contain_text(words)
    assert (page.title(), page.locator("img").count()) == ("CUDA extension matrix", 0)
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 360
