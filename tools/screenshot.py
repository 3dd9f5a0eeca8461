"""Rewrites docs/dashboard.png from a new profile of the example. Run by `./dev screenshot`."""

import os
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = ROOT / "build/bin"


def photograph(url: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ.get("ANEPROF_TEST_BROWSER") or None)
        page = browser.new_page(viewport={"width": 1160, "height": 800}, locale="en-GB")
        page.goto(url)
        page.get_by_role("link", name="The model's page").click()
        page.get_by_role("button", name="A19").wait_for()
        page.get_by_text("Device switches").wait_for()
        last_card = page.get_by_role("region", name="Why ops are off the Neural Engine").bounding_box()
        assert last_card is not None
        page.set_viewport_size({"width": 1160, "height": int(last_card["y"] + last_card["height"]) + 12})
        page.screenshot(path=ROOT / "docs/dashboard.png")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        flags = [
            "--listen",
            "127.0.0.1:0",
            "--data-dir",
            folder,
            "--machine",
            "example",
            "--log-file",
            f"{folder}/log",
        ]
        with subprocess.Popen([PROGRAMS / "aneprofd", *flags], stdout=subprocess.PIPE, text=True) as daemon:
            try:
                assert daemon.stdout is not None
                url = daemon.stdout.readline().split()[-1]
                example = ROOT / "examples/keyword-spotter.mlpackage"
                report = subprocess.check_output(
                    [PROGRAMS / "aneprof", "profile", "--url", url, example], text=True
                )
                photograph(report.split()[-1])
            finally:
                daemon.terminate()


if __name__ == "__main__":
    main()
