"""Finding a model, running it with options, and the pages of what comes of that."""

import re
import shutil

import numpy as np
from browser import card, dashboard, forgive_failed_requests
from dashboard_steps import CAUSES, choose, green_things, worst_gate
from harness import EXAMPLE, QUICK, WAIT
from playwright.sync_api import expect
from sample_models.model_builders import save_onnx, save_onnx_text

# It fails unless `x` has as many values as `size` says.
PICKY = "g (float[n] x, int64[1] size) => (float[m] y) { y = Reshape(x, size) }"


def test_a_model_with_no_job_is_found_and_taken_to_a_fixed_download(browser, fixer, tmp_path):
    fixer.add_model(EXAMPLE)
    fixer.add_model(save_onnx(tmp_path / "other.onnx"))
    with dashboard(browser, fixer) as page:
        page.goto("/#/models")
        page.get_by_label("Search").fill("WORD-spot")
        expect(card(page, "Stored models").get_by_role("link")).to_have_text(["keyword-spotter"])
        page.get_by_role("link", name="keyword-spotter").click()
        expect(card(page, "Interface")).to_contain_text("Output")
        expect(card(page, "Findings")).to_contain_text("lstm")
        expect(card(page, "Off the Neural Engine, by module")).to_contain_text("lstm")
        expect(card(page, "Cost on the Neural Engine, by chip").get_by_role("button")).to_have_count(12)
        expect(card(page, "Its jobs")).to_contain_text("It has had no job.")
        assert "`" not in page.locator("main").inner_text()

        page.get_by_role("button", name="Check its numbers").click()
        expect(worst_gate(page)).to_have_text("The check gate passed")
        page.go_back()
        page.get_by_role("link", name="Fix", exact=True).click()
        page.get_by_role("button", name="Run").click()
        expect(card(page, "The new model")).to_contain_text(re.compile(r"0\.0%\s*100\.0%"))
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        download.value.save_as(tmp_path / "fixed.zip")
        page.complaints[:] = [text for text in page.complaints if not text.startswith("blob:")]
    assert "lstm" not in fixer.add_model(tmp_path / "fixed.zip")["op_counts"]


def test_a_failed_job_offers_the_form_filled_in(page, daemon, tmp_path):
    np.save(tmp_path / "x.npy", np.ones(6, np.float32))
    path = save_onnx_text(tmp_path / "picky.onnx", PICKY)
    failed = daemon.profile(path, inputs={"size": {"constant": 6}}, context={"project": "vad"})
    page.goto(f"/#/jobs/{failed['id']}")
    page.get_by_role("link", name="Run again with options").click()
    x, size = (page.get_by_role("group", name=re.compile(f"^{name} ")) for name in ("x", "size"))
    expect(size.get_by_label("Value or range")).to_have_value("6")
    expect(page.get_by_label("Project")).to_have_value("vad")
    x.get_by_label("Shape").fill("six")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("alert")).to_contain_text("The shape of x must be sizes")
    x.get_by_label("Shape").fill("[6]")
    x.get_by_label("Or an .npy file").set_input_files(tmp_path / "x.npy")
    expect(x).to_contain_text("come from a file")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_text("succeeded")).to_be_visible()
    request = daemon.jobs()[-1]["request"]
    assert (request["shapes"], list(request["inputs"]["x"]), request["context"]) == (
        {"x": [6]},
        ["blob"],
        {"project": "vad"},
    )

    page.get_by_role("link", name="Jobs", exact=True).click()
    expect(page.get_by_role("row").nth(1)).to_contain_text("x 6")
    expect(page.get_by_role("row").nth(2)).not_to_contain_text("predict_failed")


def test_models_and_runs_are_compared_by_choosing_from_lists(page, daemon, relu, tmp_path):
    first, second = (
        daemon.profile(path) for path in (relu, save_onnx(tmp_path / "renamed.onnx", "Abs", output="z"))
    )
    page.goto(f"/#/jobs/{second['id']}")
    page.get_by_role("link", name="Compare with another run").click()
    page.get_by_label("base").select_option(first["id"])
    expect(card(page, "renamed against relu")).to_be_visible()

    page.goto(f"/#/models/{second['model']['id']}")
    page.get_by_role("main").get_by_role("link", name="Compare", exact=True).click()
    page.get_by_label("Compare with").select_option(first["model"]["id"])
    page.get_by_role("button", name="Run").click()
    expect(card(page, "What changed in the model")).to_contain_text("breaks the app")


def test_variants_are_drawn_as_accuracy_against_size(page, daemon, shared):
    versions = {path.stem: path for path in (shared / "cases/gates").iterdir()}
    options = {name: value for name, value in QUICK.items() if name != "launches"} | {
        "kind": "compare",
        "pairs": 2,
    }
    base = {"path": str(versions["good"])}
    jobs = [
        options | {"base": base, "model": {"path": str(versions[name])}}
        for name in ("palette-8bit", "palette-1bit")
    ]
    batch = daemon.post("/v1/batches", {"jobs": jobs}, {"Prefer": "wait=120"}).json()
    page.goto(f"/#/jobs/{batch['jobs'][0]['id']}")
    page.get_by_role("link", name="the whole run").click()
    plot = page.get_by_role("img", name="Accuracy against size")
    expect(plot.locator("circle")).to_have_count(3)
    heights = {
        one.text_content(): float(one.locator("circle").get_attribute("cy"))
        for one in plot.locator("g").all()
    }
    assert sorted(heights, key=heights.get) == ["good", "palette-8bit", "palette-1bit"]


def test_a_failed_accuracy_gate_leaves_nothing_green(page, daemon):
    page.goto(f"/#/jobs/{daemon.profile(EXAMPLE, min_snr_db=200)['id']}")
    expect(worst_gate(page)).to_have_text("The accuracy gate failed")
    expect(card(page, CAUSES)).to_contain_text("Fix:")
    assert green_things(page) == []


def test_a_fix_that_mended_nothing_is_not_green(browser, fixer):
    request = {"kind": "fix", "model": {"path": str(EXAMPLE)}, "only": ["power_by_exp"]}
    job = fixer.post("/v1/jobs", request, WAIT).json()
    with dashboard(browser, fixer) as page:
        page.goto(f"/#/jobs/{job['id']}")
        expect(page.get_by_text("nothing was mended")).to_be_visible()
        assert green_things(page) == []


def test_fixes_that_need_each_other_say_what_they_give_together(browser, daemon):
    model = daemon.add_model(EXAMPLE)
    with dashboard(browser, daemon, width=390) as page:
        page.goto(f"/#/models/{model['id']}")
        card(page, "Ops").get_by_label("Search").fill("lstm")
        page.get_by_label("Chip", exact=True).select_option("m1")
        expect(card(page, CAUSES)).to_contain_text(re.compile("predicted for an M1.*fixed too, [1-9]"))
        expect(card(page, CAUSES)).not_to_contain_text("then 0.0%")
        expect(card(page, "Ops").get_by_label("Search")).to_have_value("lstm")
        cause = card(page, "Ops").get_by_role("cell").last.bounding_box()
        assert cause["x"] + cause["width"] <= 390


def test_an_upload_goes_on_across_pages_and_sends_only_what_is_new(page, daemon, relu, tmp_path):
    held = []
    page.route(
        "**/v1/blobs/*",
        lambda route: held.append(route) if route.request.method == "PUT" else route.continue_(),
    )
    page.goto("/")
    choose(page, "Choose files", relu)
    expect(card(page, "Upload")).to_contain_text("Uploading relu.onnx")
    page.get_by_role("link", name="History").click()
    page.get_by_role("button", name="Cancel the upload").click()
    expect(card(page, "Upload")).to_have_count(0)

    daemon.add_model(relu)
    (tmp_path / "notes.onnx").write_text("not a model")
    page.get_by_role("link", name="Overview").click()
    held.clear()
    with page.expect_request(lambda request: request.method == "PUT"):
        choose(page, "Choose files", [shutil.copy(relu, tmp_path / "good.onnx"), tmp_path / "notes.onnx"])
    page.get_by_role("link", name="History").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("History")
    (broken,) = held
    broken.continue_()
    expect(card(page, "Upload").get_by_role("alert")).to_contain_text("notes")
    expect(card(page, "Upload")).to_contain_text("good is stored, and its profile was queued")
    assert (page.url.endswith("#/history"), [job["model"]["name"] for job in daemon.jobs()]) == (
        True,
        ["good"],
    )


def test_a_waiting_job_says_that_the_queue_is_paused(page, daemon, relu):
    daemon.post("/v1/queue/pause").json()
    page.goto(f"/#/jobs/{daemon.submit(relu)}")
    expect(card(page, "Progress")).to_contain_text("The queue is paused")


def test_a_message_has_no_advice_for_http(page):
    page.goto("/#/jobs/none")
    expect(page.get_by_role("alert")).to_contain_text("There is no job")
    assert not re.search("`|GET /v1", page.get_by_role("alert").inner_text())
    forgive_failed_requests(page)


def test_signing_out_reaches_every_tab_and_a_wrong_token_is_not_kept(page, daemon):
    token = daemon.user("reader", "read").token
    page.goto("/#/jobs")
    page.get_by_label("Token").fill("anp_wrong")
    page.get_by_label("Token").press("Enter")
    expect(page.get_by_role("alert")).to_be_visible()
    assert page.evaluate("localStorage.getItem('aneprof-token')") is None
    page.get_by_label("Token").fill(token)
    page.get_by_label("Token").press("Enter")
    other = page.context.new_page()
    other.goto("/#/jobs")
    expect(other.get_by_text("Signed in as reader")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    expect(other.get_by_role("heading", name="Sign in")).to_be_visible()
    forgive_failed_requests(page)


def test_the_reference_has_examples_that_work_and_marks_what_is_required(page, daemon):
    page.goto("/#/api?route=importResults")
    target, body = re.fullmatch(
        r"curl -X POST \"(.*)\" -d '(.*)'", page.get_by_label("Example").inner_text()
    ).groups()
    daemon.post(target.removeprefix(daemon.url), body.encode()).json(201)
    page.goto("/#/api?route=getProject")
    expect(page.get_by_text("in the path · required")).to_be_visible()
