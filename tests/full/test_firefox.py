"""The dashboard's main paths in Firefox. The other browser tests use Chromium."""

import os
import shutil

import pytest
from harness import EXAMPLE, ROOT, TIMEOUT_S, Daemon
from made_up_history import import_regressions
from python_tools import with_coremltools
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

FIREFOX = ROOT / "build/env-firefox"


@pytest.fixture
def daemon(tmp_path):
    daemon = Daemon(tmp_path / "daemon", environment=with_coremltools())
    yield daemon
    daemon.stop()


@pytest.fixture
def firefox(tmp_path):
    options, service = webdriver.FirefoxOptions(), None
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path / "downloads"))
    if FIREFOX.exists():
        options.binary_location = str(FIREFOX / "bin/FirefoxApp/firefox")
        variables = os.environ | {"LD_LIBRARY_PATH": str(FIREFOX / "lib")}
        service = webdriver.FirefoxService(str(FIREFOX / "bin/geckodriver"), env=variables)
    with webdriver.Firefox(options, service) as driver:
        driver.implicitly_wait(TIMEOUT_S)
        yield driver


def find(firefox, tag, words):
    return firefox.find_element(By.XPATH, f'//main//{tag}[contains(., "{words}")]')


def test_a_lead_finds_what_got_worse_and_marks_it(firefox, daemon):
    import_regressions(daemon)
    firefox.get(f"{daemon.url}/#/projects/asr")
    find(firefox, "span", "3 of 30 got worse")
    assert [one.text for one in firefox.find_elements(By.CSS_SELECTOR, "tbody th a")[:3]] == [
        "b7",
        "b19",
        "b28",
    ]
    find(firefox, "button", "intended").click()
    find(firefox, "span", "2 of 30 got worse")
    find(firefox, "a", "b19").click()
    find(firefox, "button", "Latest 20").click()
    WebDriverWait(firefox, TIMEOUT_S).until(lambda _: "zoom-" in firefox.current_url)
    find(firefox, "a", "Compare").click()
    find(firefox, "h2", "The predict_ms gate failed")


def test_a_model_goes_from_upload_to_a_fixed_download(firefox, daemon, tmp_path):
    archive = shutil.make_archive(tmp_path / "spotter", "zip", EXAMPLE.parent, EXAMPLE.name)
    firefox.get(daemon.url)
    firefox.find_element(By.CSS_SELECTOR, "input[type=file]").send_keys(archive)
    find(firefox, "a", "The model's page").click()
    find(firefox, "a", "Fix").click()
    find(firefox, "button", "Run").click()
    find(firefox, "button", "Download").click()
    WebDriverWait(firefox, TIMEOUT_S).until(
        lambda _: any(file.stat().st_size for file in tmp_path.glob("downloads/*.zip"))
    )
    (fixed,) = tmp_path.glob("downloads/*.zip")
    assert "lstm" not in daemon.add_model(fixed)["op_counts"]
