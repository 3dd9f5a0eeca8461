"""The dashboard, as a person uses it."""

import gzip
import random
import re
import shutil
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import coreml_models
import pytest
from browser import card, chromium, dashboard, forgive_failed_requests
from coreml_double import fault
from harness import EXAMPLE, QUICK_FLAGS
from model_builders import save_onnx, save_onnx_text, save_products
from playwright.sync_api import expect

HTML = "<img src=x onerror=alert(1)><b>bold & 'so\""
REPOSITORY = "https://git.example.com/team/asr"
CAUSES = "Why ops are off the Neural Engine"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, daemon):
    with dashboard(browser, daemon) as opened:
        yield opened


def import_history(daemon, length=20, machine="mini-1", slower=1, **context):
    """It steps from 10 ms to 12 halfway, and the OS changes three quarters of the way."""
    chance = random.Random(0)
    start = datetime(2026, 1, 1, tzinfo=UTC)

    def result(step):
        level = (10 if step < length // 2 else 12) * slower
        place = {"commit": f"c{step}", "commit_time": (start + timedelta(hours=step)).isoformat()}
        return {
            "context": {"benchmark": "encoder", "repository": REPOSITORY} | place | context,
            "machine": machine,
            "os_build": "25A1" if step < length * 0.75 else "25B2",
            "launches": [{"median_ms": level * chance.uniform(0.995, 1.005)} for _ in range(3)],
        }

    return daemon.import_results([result(step) for step in range(length)]).json(201)["jobs"]


def choose(page, button, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files(path)


def drop(page, *paths):
    """As the system's own drag does it, which alone can bring a folder."""
    box = card(page, "Queue").bounding_box()
    place = {"x": box["x"] + 50, "y": box["y"] + 20}
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", place | {"type": step, "data": data})


def click_point(page, place, of):
    plot = page.locator(".u-over")
    plot.click(position={"x": plot.bounding_box()["width"] * (place + 0.5) / of, "y": 50})


def worst_gate(page):
    return card(page, "Gates").get_by_role("heading")


def green_things(page):
    return page.evaluate(
        """() => {
          const probe = document.body.appendChild(document.createElement("i"));
          probe.style.color = "var(--good)";
          const green = getComputedStyle(probe).color;
          probe.remove();
          const paints = ["color", "backgroundColor", "fill", "stroke"];
          return [...document.querySelectorAll("main *")]
            .filter((one) => paints.some((paint) => getComputedStyle(one)[paint] === green))
            .map((one) => one.textContent);
        }"""
    )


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
    assert page.url == f"{daemon.url}/#/compare?base={jobs[9]['id']}&candidate={jobs[10]['id']}"
    page.reload()
    expect(page.locator(".interval.regressed")).to_be_visible()
    expect(worst_gate(page)).to_have_text("Gate predict_ms failed")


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
        expect(worst_gate(page)).to_have_text(f"Gate {title}")
        expect(page.get_by_role("region").first).to_have_accessible_name("Gates")
        expect(card(page, "Gates").get_by_role("listitem")).to_contain_text(others)
        assert (bool(green_things(page)), page.locator("main :is(img, b)").count()) == (passed, 0), title
    page.goto("/#/jobs")
    expect(page.locator("tbody tr").first).to_contain_text("accuracy unchecked")
    assert green_things(page).count("✓ succeeded") == 3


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
    expect(worst_gate(page)).to_have_text("Gate record passed")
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
    expect(worst_gate(page)).to_have_text("Gate size_bytes failed")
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
    expect(worst_gate(page)).to_have_text("Gate base is unchecked")
    for place in (card(page, "Gates"), row("grown")):
        expect(place).to_contain_text(f"size_bytes accepted by {accepting[:8]}")
    assert green_things(page) == []


def test_a_job_shows_what_it_did_not_use(page, daemon, relu):
    page.goto(f"/#/jobs/{daemon.profile(relu, pairs=3)['id']}")
    expect(page.locator(".notice.warning").first).to_contain_text("`pairs` was not used.")


def test_a_prediction_has_its_links_name_and_says_which_function_it_covers(page, daemon, tmp_path):
    model = daemon.add_model(coreml_models.multifunction(tmp_path))
    page.goto(f"/#/models/{model['id']}?{urlencode({'name': HTML})}")
    page.get_by_label("Chip").select_option("m2")
    expect(card(page, CAUSES)).to_contain_text("predicted for an M2")
    expect(card(page, CAUSES)).to_contain_text("only the function prefill. The model also has decode.")
    expect(page.get_by_role("heading", level=1)).to_have_text(HTML)


def test_an_upload_keeps_its_name_although_its_files_are_stored_under_another(page, daemon, relu):
    daemon.add_model(relu)
    page.goto("/")
    choose(page, "Choose files", shutil.copy(relu, relu.with_name("copy.onnx")))
    expect(page.get_by_role("heading", level=1)).to_have_text("copy")


def test_changes_that_searched_nothing_are_no_good_news(page):
    page.route("**/v1/changes?*", lambda route: route.continue_(url=f"{route.request.url}&benchmark=typo"))
    page.goto("/")
    expect(card(page, "Recent changes")).to_contain_text('No history has the benchmark "typo".')
    expect(card(page, "Recent changes")).not_to_contain_text("No benchmark has moved")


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


def test_each_commit_links_to_the_repository_of_its_own_job(page, daemon):
    import_history(daemon)
    later = {"benchmark": "encoder", "commit": "d1", "repository": "https://git.example.com/fork/asr"}
    daemon.import_results({"context": later, "machine": "mini-1", "predict_ms": 12}).json(201)
    page.goto("/#/history")
    click_point(page, 20, of=21)
    for commit, repository in [("d1", later["repository"]), ("c10", REPOSITORY)]:
        expect(page.get_by_role("link", name=commit)).to_have_attribute(
            "href", f"{repository}/commit/{commit}"
        )


def test_a_model_an_op_a_branch_and_a_commit_named_with_html_stay_text(page, daemon, tmp_path):
    package = shutil.copytree(EXAMPLE, tmp_path / f"{HTML} é {'long ' * 25}.mlpackage")
    page.goto("/")
    drop(page, package)
    expect(page.get_by_text("succeeded")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_have_text(package.stem.strip())

    context = {"branch": HTML, "commit": HTML, "project": HTML, "benchmark": HTML}
    model = save_onnx_text(
        tmp_path / "m.onnx", 'g (float[4] x) => (float[4] "<b>y") { ["<b>y"] "<b>y" = Relu(x) }'
    )
    first, second = (daemon.profile(model, context=context)["id"] for _ in range(2))
    import_history(daemon, branch=HTML)
    views = {"": "Latest results", "jobs": "Submitted", "history": "Change point", f"jobs/{first}": "<b>y"}
    for view, awaited in (views | {f"compare?base={first}&candidate={second}": "Ops that moved"}).items():
        page.goto(f"/#/{view}")
        expect(page.locator("main")).to_contain_text(awaited)
        expect(page.locator("main")).to_contain_text(HTML)
        assert page.locator("main :is(img, b)").count() == 0
    daemon.import_results({"predict_ms": 1}, repository="javascript:alert(1)").problem(400, "invalid_request")


def test_the_page_is_small_and_its_policy_forbids_markup_from_strings(page, daemon):
    reply = daemon.get("/")
    files = re.findall(r'"(assets/.*?)"', reply.body.decode())
    size = sum(len(gzip.compress(daemon.get(f"/{name}").body)) for name in ["", *files])
    print(f"bundle: {size} bytes gzipped")
    assert (len(files), size < 200_000) == (3, True)
    assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    assert "unsafe" not in reply.headers["Content-Security-Policy"]
    daemon.get("/assets/..%2Fopenapi.json").problem(404, "not_found")
    page.goto("/")
    assert (
        page.evaluate("() => { try { document.body.innerHTML = 'x' } catch (error) { return error.name } }")
        == "TypeError"
    )
    page.complaints[:] = [text for text in page.complaints if "TrustedHTML" not in text]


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


def test_two_points_are_picked_by_mouse_or_keyboard_and_the_chart_zooms(page, daemon):
    jobs = import_history(daemon)

    def expect_pair(base, candidate):
        address = f"#/compare?base={jobs[base]['id']}&candidate={jobs[candidate]['id']}"
        expect(page.get_by_role("link", name="Compare these two")).to_have_attribute("href", address)

    page.goto("/#/history")
    click_point(page, 17, of=20)
    click_point(page, 2, of=20)
    expect_pair(2, 17)
    expect(page.get_by_role("status")).to_contain_text(re.compile(r"launches from .* ms to .* ms · c2 "))

    page.mouse.move(0, 0)
    chart = page.get_by_role("application")
    for keys, commit in [(["End", "ArrowLeft"], "c18 "), (["Enter", "Home", "ArrowRight"], "c1 ")]:
        for key in keys:
            chart.press(key)
        expect(page.get_by_role("status")).to_contain_text(commit)
    chart.press("Enter")
    expect_pair(1, 18)

    plot = page.locator(".u-over")
    width = plot.bounding_box()["width"]
    plot.drag_to(
        plot,
        source_position={"x": width * 10.5 / 20, "y": 50},
        target_position={"x": width * 14.5 / 20, "y": 50},
        steps=5,
    )
    expect(page.get_by_role("button", name="Show all")).to_be_enabled()
    expect_pair(1, 18)
    click_point(page, 0, of=5)
    expect_pair(1, 10)
    page.get_by_role("button", name="Show all").click()
    expect(page.get_by_role("button", name="Zoom out")).to_be_disabled()


def test_machines_are_overlaid_or_filtered_and_the_url_keeps_the_choice(page, daemon):
    import_history(daemon)
    import_history(daemon, machine="studio", slower=0.5)
    page.goto("/#/history")
    expect(page.get_by_role("list", name="Machines")).to_have_text(re.compile("mini-1.*studio"))
    expect(page.get_by_role("application", name="Chart of 20 points")).to_have_count(1)
    page.get_by_role("combobox", name="Machines").select_option("apart")
    expect(card(page, "encoder")).to_have_count(2)
    page.get_by_label("machine", exact=True).select_option("studio")
    page.reload()
    expect(card(page, "encoder")).to_contain_text("studio")
    page.get_by_label("Metric").select_option("size_bytes")
    expect(page.get_by_text("No history matches.")).to_be_visible()


def test_ten_thousand_points_are_drawn_and_their_old_changes_can_be_marked(page, daemon):
    import_history(daemon, length=10_000)
    page.goto("/#/history?max_points=10000")
    page.get_by_role("application", name="Chart of 10,000 points").press("Home")
    expect(page.get_by_role("status")).to_contain_text("c0 ")
    assert page.locator("main *").count() < 300
    mark = page.get_by_role("row").filter(has_text="c5000").get_by_role("button", name="noise")
    mark.click()
    expect(mark).to_have_attribute("aria-pressed", "true")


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


def test_it_asks_for_a_token_and_says_why_one_is_refused(page, daemon, relu):
    reader, submitter = daemon.user("viewer", "read"), daemon.user("ci")

    def sign_in(token):
        page.get_by_label("Token").fill(token)
        page.get_by_label("Token").press("Enter")

    page.goto("/#/history")
    expect(page.locator("form")).to_contain_text(daemon.holding(None).get("/v1/jobs").json(401)["detail"])
    sign_in("anp_wrong")
    expect(page.get_by_role("alert")).to_contain_text("The token is not one of this daemon's.")
    sign_in(f" {reader.token} ")
    expect(page.get_by_text("There is no history yet.")).to_be_visible()
    page.goto("/")
    choose(page, "Choose files", relu)
    expect(page.get_by_role("alert")).to_contain_text("needs a token with the scope submit")
    page.get_by_role("button", name="Sign out").click()
    sign_in(submitter.token)
    choose(page, "Choose files", relu)
    expect(page.locator("main")).to_contain_text(re.compile("succeeded.*by ci"))
    forgive_failed_requests(page)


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
        expect(card(page, "Latest results")).to_contain_text("worker_crashed")
        forgive_failed_requests(page)


def test_the_reference_has_every_route_and_its_fields(page, daemon):
    page.goto("/#/api")
    routes = [one for operations in daemon.contract.openapi["paths"].values() for one in operations.values()]
    expect(page.locator(".routes > li")).to_have_count(len(routes))
    for route in routes:
        page.goto(f"/#/api?route={route['operationId']}")
        expect(page.locator("li:has(> [aria-expanded=true])")).to_contain_text(
            route["summary"].replace("`", "")
        )
    page.goto("/#/api?route=submitJob")
    expect(page.get_by_text("integer · by default 3")).to_be_visible()
    page.get_by_text("Fields of context").click()
    expect(page.get_by_text("The branch that made the model.")).to_be_visible()


def test_each_link_of_the_command_line_opens_its_view_even_on_a_narrow_screen(browser, daemon, project, relu):
    base, candidate = (job["id"] for job in import_history(daemon)[:2])
    shutil.copy(relu, project.folder)
    project.write_suite('[[benchmark]]\npath = "relu.onnx"\n')
    project.git("remote", "add", "origin", "git@git.example.com:team/asr.git")
    commit = project.commit()
    comment = project.suite("--format", "markdown").stdout
    links = {re.search(r"\[Open in the dashboard\]\(<(.*)>\)\n$", comment)[1]: commit[:8]}
    for awaited, command in {
        "Accuracy against float32": ["profile", EXAMPLE, "--accuracy", *QUICK_FLAGS],
        "predicted for an M2": ["fallback", EXAMPLE, "--chip", "m2"],
        "Change point": ["history", "--benchmark", "encoder", "--since", "2026-01-01"],
        "Ops that moved": ["compare", base, candidate],
        "Submitted": ["jobs", base, candidate],
    }.items():
        links[daemon.cli(*command).stdout.splitlines()[-1].removeprefix("Dashboard: ")] = awaited
    with dashboard(browser, daemon, width=360, scheme="dark") as page:
        for link, awaited in (links | {"/": "Latest results", "/#/api?route=getJob": "Parameters"}).items():
            page.goto(link)
            expect(page.locator("main")).to_contain_text(awaited)
            assert page.evaluate("() => document.documentElement.scrollWidth") == 360, link
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        page.get_by_role("button", name="Light theme").click()
        page.reload()
        expect(page.locator("html")).to_have_attribute("data-theme", "light")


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
