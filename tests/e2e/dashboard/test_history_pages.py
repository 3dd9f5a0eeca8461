"""The charts of history, and the changes in them."""

import re

from browser import card
from dashboard_steps import REPOSITORY, click_point, import_history
from playwright.sync_api import expect


def test_changes_that_searched_nothing_are_no_good_news(page):
    page.route("**/v1/changes?*", lambda route: route.continue_(url=f"{route.request.url}&benchmark=typo"))
    page.goto("/")
    expect(card(page, "Recent changes")).to_contain_text('No history has the benchmark "typo".')
    expect(card(page, "Recent changes")).not_to_contain_text("No benchmark has moved")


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
