"""screenshot.py PAGE PICTURE [WIDTH]: photographs a report in Chromium, for the README."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

if __name__ == "__main__":
    page_file, picture, *width = sys.argv[1:]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": int(width[0]) if width else 1200, "height": 900})
        page.goto(Path(page_file).resolve().as_uri())
        page.screenshot(path=picture, full_page=not width)
