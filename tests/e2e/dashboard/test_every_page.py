"""What holds for the whole dashboard."""

import gzip
import re
import shutil

from browser import dashboard, forgive_failed_requests
from dashboard_steps import (
    HTML,
    choose,
    drop,
    import_history,
)
from harness import EXAMPLE, QUICK_FLAGS
from playwright.sync_api import expect
from sample_models.model_builders import save_onnx_text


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
    assert (len(files), size < 120_000) == (3, True)
    assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    assert "unsafe" not in reply.headers["Content-Security-Policy"]
    daemon.get("/assets/..%2Fopenapi.json").problem(404, "not_found")
    page.goto("/")
    assert (
        page.evaluate("() => { try { document.body.innerHTML = 'x' } catch (error) { return error.name } }")
        == "TypeError"
    )
    page.complaints[:] = [text for text in page.complaints if "TrustedHTML" not in text]


def test_it_asks_for_a_token_and_says_why_one_is_refused(page, daemon, relu):
    reader, submitter = daemon.user("viewer", "read"), daemon.user("ci")

    def sign_in(token):
        page.get_by_label("Token").fill(token)
        page.get_by_label("Token").press("Enter")

    page.goto("/#/history")
    expect(page.locator("form")).to_contain_text("This daemon needs a token. An admin makes one")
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
