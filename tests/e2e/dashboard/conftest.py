import pytest
from browser import chromium, dashboard


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, daemon):
    with dashboard(browser, daemon) as opened:
        yield opened
