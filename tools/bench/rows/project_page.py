"""How long the dashboard takes to draw a project's page."""

import os
import time
from collections.abc import Iterator
from functools import partial

from playwright.sync_api import Browser, sync_playwright

from ..daemon import Daemon, new_daemon
from ..figures import Figure, at_most, compare
from .history import HEADER, csv_rows, made_up_results

MACHINES = 3
COMMITS = 30


def fill(daemon: Daemon, benchmarks: int) -> None:
    content = HEADER + "".join(csv_rows(made_up_results(benchmarks, COMMITS)))
    for machine in range(MACHINES):
        daemon.fetch("POST", f"/v1/results?project=bench&machine=mini-{machine}", content.encode())


def drawing_ms(browser: Browser, daemon: Daemon) -> float:
    with browser.new_context() as context:
        page = context.new_page()
        start = time.perf_counter()
        page.goto(f"http://{daemon.address}/#/projects/bench")
        page.get_by_role("button", name="Show more benchmarks").wait_for()
        return (time.perf_counter() - start) * 1000


def with_ten_times_the_benchmarks() -> Iterator[Figure]:
    with new_daemon() as large, new_daemon() as small, sync_playwright() as playwright:
        fill(large, 1000)
        fill(small, 100)
        browser = playwright.chromium.launch(executable_path=os.environ.get("ANEPROF_TEST_BROWSER") or None)
        sides = compare(partial(drawing_ms, browser, large), partial(drawing_ms, browser, small), 9)
    what = "Drawing the page of a project of 1,000 benchmarks on 3 machines"
    yield Figure(what, "100 benchmarks", at_most(2), sides.ratios(), sides.medians("ms"))
