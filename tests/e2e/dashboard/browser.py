"""A daemon's dashboard in Chromium. Whatever the console complains of fails the test."""

import os
from contextlib import contextmanager

from areas import require
from harness import TIMEOUT_S
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=TIMEOUT_S * 1000)


@contextmanager
def chromium():
    require("browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=os.environ.get("ANEPROF_TEST_BROWSER") or None)


def is_expected(message):
    """An upload asks whether the daemon has each file, and a browser logs every 404."""
    return "/v1/blobs/" in message.location["url"] and "404" in message.text


@contextmanager
def dashboard(browser, daemon, width=1280, scheme="light"):
    """Gives a page. A test that provokes refusals clears `page.complaints`."""
    viewport = {"width": width, "height": 800}
    with browser.new_context(
        base_url=daemon.url, viewport=viewport, color_scheme=scheme, locale="en-GB"
    ) as context:
        context.set_default_timeout(TIMEOUT_S * 1000)
        page = context.new_page()
        page.complaints = []
        page.on("pageerror", lambda error: page.complaints.append(str(error)))
        page.on("console", lambda message: is_expected(message) or page.complaints.append(message.text))
        page.on(
            "request",
            lambda request: request.url.startswith(daemon.url) or page.complaints.append(request.url),
        )
        yield page
        assert page.complaints == [], page.complaints


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def forgive_failed_requests(page):
    page.complaints[:] = [text for text in page.complaints if not text.startswith("Failed to load resource")]
