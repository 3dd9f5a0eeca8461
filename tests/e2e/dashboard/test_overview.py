"""The first page: uploads, the queue and the machines."""

import re
import shutil

import pytest
from browser import card, dashboard, forgive_failed_requests
from dashboard_steps import CAUSES, REPOSITORY, choose, drop, import_history, worst_gate
from harness import EXAMPLE
from playwright.sync_api import expect
from sample_models.model_builders import save_onnx


def test_from_an_upload_to_its_report_and_from_a_change_point_to_its_comparison(page, daemon):
    page.goto("/")
    expect(page.get_by_text("No job has ended yet.")).to_be_visible()
    with daemon.queue_held():
        choose(page, "Choose a folder", EXAMPLE)
        expect(page.get_by_role("status").first).to_contain_text("Place 1 in the queue")
    expect(page.get_by_text("succeeded")).to_be_visible()

    (job,) = daemon.jobs()
    assert (job["model"]["id"], page.url) == (
        daemon.add_model(EXAMPLE)["id"],
        f"{daemon.url}/#/jobs/{job['id']}",
    )
    (measurement,) = (one for one in job["result"]["measurements"] if one["status"] == "ok")
    shown = card(page, "Settings").locator(".lead").inner_text()
    assert float(shown.removesuffix(" ms")) == pytest.approx(measurement["predict"]["median_ms"], rel=0.006)
    expect(page.get_by_text("These are not Core ML's timings")).to_be_visible()
    expect(page.locator(".histogram")).to_have_count(3)
    expect(card(page, "Ops")).to_contain_text("12 ops in execution order")
    expect(card(page, CAUSES)).to_contain_text(re.compile("predicted for an M4, not measured.*Fix: Unroll"))

    jobs = import_history(daemon)
    page.get_by_role("link", name="Overview").click()
    card(page, "Recent changes").get_by_role("link", name="encoder").click()
    change = card(page, "encoder").get_by_role("row").filter(has_text="c10")
    expect(change).to_contain_text(re.compile(r"▲ \+(19|20)\.\d% worse"))
    expect(change.get_by_role("link", name="c10")).to_have_attribute("href", f"{REPOSITORY}/commit/c10")
    expect(page.get_by_text("mini-1 went from OS build 25A1 to 25B2 at c15.")).to_be_visible()
    change.get_by_role("button", name="intended").click()
    expect(change.get_by_role("button", name="intended")).to_have_attribute("aria-pressed", "true")
    assert daemon.get("/v1/changes").json()["changes"][0]["change_point"]["mark"] == "intended"

    change.get_by_role("link", name="Compare").click()
    expect(page.get_by_role("row").filter(has_text="Predict")).to_contain_text("regressed")
    places = [place for place, job in enumerate(jobs) if job["id"] in page.url]
    assert (len(places), places[0] < 10 <= places[1]) == (2, True)
    page.reload()
    expect(page.locator(".interval.regressed")).to_be_visible()
    expect(worst_gate(page)).to_have_text("The predict_ms gate failed")


def test_an_upload_keeps_its_name_although_its_files_are_stored_under_another(page, daemon, relu):
    daemon.add_model(relu)
    page.goto("/")
    choose(page, "Choose files", shutil.copy(relu, relu.with_name("copy.onnx")))
    expect(page.get_by_role("heading", level=1)).to_have_text("copy")


def test_each_archive_among_the_chosen_files_is_opened(page, daemon, relu, tmp_path):
    archives = [
        shutil.make_archive(tmp_path / name, kind, save_onnx(tmp_path / name / f"{name}.onnx", name).parent)
        for name, kind in [("Abs", "zip"), ("Neg", "gztar")]
    ]
    for files in (archives, [relu, archives[0]]):
        page.goto("/")
        choose(page, "Choose files", files)
        expect(page).to_have_url(f"{daemon.url}/#/jobs")
    assert [job["model"]["name"] for job in daemon.jobs()] == ["Abs", "Neg", "relu", "Abs"]


def test_a_long_queue_shows_the_jobs_that_start_next(page, daemon, relu):
    daemon.post("/v1/queue/pause").json()
    for number in range(11):
        daemon.submit(relu, priority="high" if number == 10 else "normal")
    page.goto("/")
    places = [re.compile(f"Place {place} ") for place in range(1, 9)]
    expect(card(page, "Queue").get_by_text("in the queue")).to_have_text(places)


def test_a_bad_file_a_failed_job_and_an_absent_daemon_each_give_one_message(
    browser, faulty_daemon, worker, relu, tmp_path
):
    (tmp_path / "notes.onnx").write_text("not a model")
    worker.before("cold", "kill -SEGV $$")
    with dashboard(browser, faulty_daemon) as page:
        page.goto("/")
        drop(page, tmp_path / "notes.onnx")
        expect(page.get_by_role("alert")).to_contain_text("notes")
        expect(page.get_by_role("alert")).not_to_contain_text("curl")
        drop(page, relu)
        expect(page.get_by_role("alert")).to_contain_text("SIGSEGV")
        page.goto("/#/jobs/none%")
        expect(page.get_by_role("alert")).to_contain_text("There is no job")
        page.goto("/#/nowhere")
        expect(page.get_by_role("heading", name="No such page")).to_be_visible()

        faulty_daemon.keep_port()
        faulty_daemon.stop()
        page.get_by_role("link", name="Go to the overview").click()
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
        faulty_daemon.start()
        expect(card(page, "Latest results")).to_contain_text("killed by SIGSEGV")
        forgive_failed_requests(page)


def test_the_overview_shows_each_machine_of_a_fleet_and_what_it_runs(browser, fleet, relu):
    old = fleet.add("<b>old", chip="Apple M1")
    new = fleet.add("new", "--labels", "quiet", chip="Apple M4")
    wait_until_held = new.hold_next_job()
    job_id = old.submit(relu, on={"machine": "new"})
    wait_until_held()
    with dashboard(browser, old) as page:
        page.goto(old.url)
        rows = card(page, "Machines").get_by_role("row")
        expect(rows.filter(has_text="<b>old")).to_contain_text(re.compile("idle.*Apple M1", re.I))
        busy = rows.filter(has_text="Apple M4")
        expect(busy).to_contain_text(re.compile("busy.*quiet", re.I))
        expect(busy.get_by_role("link", name="relu")).to_have_attribute("href", f"#/jobs/{job_id}")
        new.release()
        new.stop()
        expect(busy).to_contain_text(re.compile("stopped", re.I))
