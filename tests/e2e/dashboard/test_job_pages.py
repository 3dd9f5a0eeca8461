"""The pages of a job and of a batch."""

import re
from urllib.parse import urlencode

from browser import card, dashboard
from dashboard_steps import CAUSES, HTML, green_things, worst_gate
from harness import EXAMPLE
from playwright.sync_api import expect
from sample_models import coreml_models
from sample_models.model_builders import save_onnx, save_products
from stand_ins.coreml_double import fault


def test_a_job_leads_with_its_worst_gate_and_is_green_only_if_all_passed(page, daemon, tmp_path):
    small, large = save_products(tmp_path / "small.onnx", 1), save_products(tmp_path / "large.onnx", 9)
    both = {"gates": ["ane_percent", "size_bytes"], "pairs": 2}
    accepting = {"accept": ["size_bytes"], "accepted_by": {"size_bytes": HTML}, "pairs": 2}
    lacking = ["cpu_only", "cpu_and_neural_engine"]
    for job, title, others, passed in [
        (daemon.compare(small, large, **both), "size_bytes failed", ["ane_percent unchecked"], False),
        (daemon.compare(large, small, **both), "ane_percent is unchecked", ["size_bytes passed"], False),
        (
            daemon.compare(small, large, gates=["size_bytes"], **accepting),
            f"size_bytes is accepted by {HTML}",
            [],
            True,
        ),
        (daemon.profile(EXAMPLE, min_snr_db=1), "accuracy passed", [], True),
        (daemon.profile(EXAMPLE, min_snr_db=500), "accuracy failed", [], False),
        (
            daemon.profile(EXAMPLE, min_snr_db=500, accept=["accuracy"]),
            "accuracy is accepted on request",
            [],
            True,
        ),
        (daemon.profile(EXAMPLE, min_snr_db=1, compute_units=lacking), "accuracy is unchecked", [], False),
    ]:
        page.goto(f"/#/jobs/{job['id']}")
        expect(worst_gate(page)).to_have_text(f"The {title.replace(' ', ' gate ', 1)}")
        expect(page.get_by_role("region").first).to_have_accessible_name("Gates")
        expect(card(page, "Gates").get_by_role("listitem")).to_contain_text(others)
        assert (bool(green_things(page)), page.locator("main :is(img, b)").count()) == (passed, 0), title
    page.goto("/#/jobs")
    expect(page.locator("tbody tr").first).to_contain_text("accuracy unchecked")
    expect(page.locator("tbody tr").first).to_contain_text("not fully checked")
    expect(page.get_by_role("row").filter(has_text="accuracy failed")).to_contain_text("did not pass")
    assert (
        green_things(page).count("✓ succeeded")
        == page.get_by_text("succeeded").count() - page.locator("option", has_text="succeeded").count()
        == 3
    )


def test_a_page_names_no_flag_and_leads_with_the_ane_where_core_ml_timed_nothing(page, daemon, tmp_path):
    page.goto(f"/#/jobs/{daemon.profile(EXAMPLE)['id']}")
    expect(page.get_by_role("region").first).to_have_accessible_name(CAUSES)
    open_shape = save_onnx(tmp_path / "open.onnx", shape=("n", "m"))
    page.goto(f"/#/jobs/{daemon.profile(open_shape)['id']}")
    expect(page.locator("main")).to_contain_text("To choose another, give its shape with shapes.")


def test_a_batch_and_each_of_its_rows_show_their_gates(page, project):
    def table(name, path):
        return f'[[benchmark]]\nname = "{name}"\npath = "{path}"\ngates = ["size_bytes"]\npairs = 2\n'

    def row(name):
        return page.get_by_role("row").filter(has=page.get_by_role("cell", name=name, exact=True))

    (project.folder / "parts").mkdir()
    for name in ("grown", "same", "dropped", "parts/kept", "parts/lost"):
        save_products(project.folder / f"{name}.onnx", 1)
    kept = (
        table("grown", "grown.onnx") + table("same", "same.onnx") + '[[benchmark]]\npath = "parts/*.onnx"\n'
    )
    project.write_suite(kept + table("dropped", "dropped.onnx"))
    project.commit()
    page.goto(f"/#/batches/{project.batch()['id']}")
    expect(worst_gate(page)).to_have_text("The record gate passed")
    assert green_things(page)

    project.git("checkout", "-b", "topic")
    save_products(project.folder / "grown.onnx", 9)
    (project.folder / "parts/lost.onnx").unlink()
    save_products(project.folder / "renamed.onnx", 2)
    project.write_suite(kept + table("renamed", "renamed.onnx"))
    project.commit()
    batch = project.batch(status=3)
    names = {entry["action"]: entry["benchmark"] for entry in batch["entries"]}
    page.goto(f"/#/batches/{batch['id']}")
    expect(worst_gate(page)).to_have_text("The size_bytes gate failed")
    expect(card(page, "Gates").get_by_role("listitem")).to_contain_text(["base unchecked"])
    for name, words in {
        "grown": "size_bytes failed.*base passed",
        "same": "skipped.*same as its base.*base passed",
        "dropped": "removed.*base passed.*The branch removed it",
        names["missing"]: "missing.*base unchecked.*no longer finds its model",
        "renamed": "base unchecked.*may be that benchmark renamed",
    }.items():
        expect(row(name)).to_contain_text(re.compile(words))
    assert green_things(page) == []

    project.git("commit", "--allow-empty", "--message", "Grow\n\nAneprof-Accept: size_bytes")
    accepting = project.git("rev-parse", "HEAD")
    page.goto(f"/#/batches/{project.batch(status=5)['id']}")
    expect(worst_gate(page)).to_have_text("The base gate is unchecked")
    for place in (card(page, "Gates"), row("grown")):
        expect(place).to_contain_text(f"size_bytes accepted by {accepting[:8]}")
    assert green_things(page) == []


def test_a_job_shows_what_it_did_not_use(page, daemon, relu):
    page.goto(f"/#/jobs/{daemon.profile(relu, pairs=3)['id']}")
    expect(page.locator(".notice.warning").first).to_contain_text("pairs was not used.")


def test_a_prediction_has_its_links_name_and_says_which_function_it_covers(page, daemon, tmp_path):
    model = daemon.add_model(coreml_models.multifunction(tmp_path))
    page.goto(f"/#/models/{model['id']}?{urlencode({'name': HTML})}")
    page.get_by_label("Chip", exact=True).select_option("m2")
    expect(card(page, CAUSES)).to_contain_text("predicted for an M2")
    expect(card(page, CAUSES)).to_contain_text("only the function prefill. The model also has decode.")
    expect(page.get_by_role("heading", level=1)).to_have_text(HTML)


def test_the_running_stage_shows_and_the_job_can_be_canceled(browser, faulty_daemon, worker, relu):
    worker.hang_while_loading()
    with dashboard(browser, faulty_daemon) as page:
        page.goto("/")
        expect(page.get_by_text("Nothing is running or waiting.")).to_be_visible()
        for _ in range(2):
            faulty_daemon.submit(relu)
        expect(card(page, "Queue")).to_contain_text(
            re.compile("CPU only, cold launch: load.*Place 1 in the queue")
        )
        worker.behave()
        card(page, "Queue").get_by_role("link").first.click()
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator("main header").first).to_contain_text("canceled")


def test_ten_thousand_ops_are_searched_and_scrolled_with_few_rows_in_the_page(browser, mac, double):
    double.plan(
        [
            {"type": "ios17.relu", "supported": ["cpu", "ane"] if place % 1000 else ["cpu"], "weight": 1e-4}
            for place in range(10_000)
        ]
    )
    job = mac.profile(EXAMPLE, engine="coreml", compute_units=["all"], cold=False)
    with dashboard(browser, mac) as page:
        page.goto(f"/#/jobs/{job['id']}")
        table = page.get_by_role("group", name="Op table")
        table.press("End")
        expect(table.get_by_text("op_9999")).to_be_visible()
        table.evaluate("box => { box.scrollTop = box.scrollHeight / 2 }")
        expect(table.get_by_text("op_5005")).to_be_visible()
        assert table.get_by_role("row").count() < 50
        page.get_by_label("Search").fill("OP_777")
        expect(card(page, "Ops")).to_contain_text("11 of 10,000 ops")
        page.get_by_label("Search").fill("")
        page.get_by_label("Device").select_option("cpu")
        expect(table.get_by_role("row")).to_have_count(11)


def test_a_doubles_figures_are_labelled_and_a_failed_setting_says_why(browser, mac, double):
    double.set(faults=[fault("predict", "error", "No GPU today", ["cpu_and_gpu"])])
    profile = mac.profile(EXAMPLE, engine="coreml")
    base = {"path": str(EXAMPLE), "compute_units": ["cpu_and_neural_engine"]}
    comparison = mac.profile(
        EXAMPLE, engine="coreml", kind="compare", base=base, pairs=2, compute_units=["cpu_only"]
    )
    with dashboard(browser, mac) as page:
        for job, awaited in [(comparison, "relu_1_cast_fp16"), (profile, "No GPU today")]:
            page.goto(f"/#/jobs/{job['id']}")
            expect(page.locator("main")).to_contain_text(awaited)
            expect(page.get_by_text("None is a measurement")).to_be_visible()
        page.get_by_role("button", name="Ask Core ML").click()
        expect(card(page, CAUSES)).to_contain_text(re.compile("test double, not measured.*91.7%"))
        for view in ("jobs", "history"):
            page.goto(f"/#/{view}")
            expect(page.get_by_text("test double, not measured")).to_have_count(3)
