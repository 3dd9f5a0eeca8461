"""What got worse: a project's page, and the history behind it."""

import re
from datetime import UTC, datetime, timedelta

from browser import card, dashboard
from dashboard_steps import click_point, import_history
from harness import EXAMPLE
from made_up_history import import_regressions
from playwright.sync_api import expect


def import_values(daemon, values, machine="mini-1", every=1, start=datetime(2026, 1, 1, tzinfo=UTC)):
    """No commit has a time of its own."""
    results = [
        {
            "context": {"benchmark": "encoder", "commit": f"c{step * every}"},
            "measured_at": (start + timedelta(days=step * every)).isoformat(),
            "machine": machine,
            "launches": [
                {"median_ms": value * (1 + jitter + step % 3 / 1000)} for jitter in (-0.002, 0, 0.002)
            ],
        }
        for step, value in enumerate(values)
    ]
    daemon.import_results(results).json(201)


def marks_of(daemon):
    return [
        change["change_point"]["mark"] for change in daemon.get("/v1/changes?benchmark=b7").json()["changes"]
    ]


def test_the_worst_come_first_and_one_mark_covers_every_machine(page, daemon):
    import_regressions(daemon)
    daemon.profile(EXAMPLE, min_snr_db=200, context={"project": "asr"})
    page.goto("/")
    expect(card(page, "Recent changes").locator("td.name")).to_have_text(["b7", "b19", "b28"])
    expect(card(page, "Recent changes").get_by_role("row").nth(1)).to_contain_text(
        re.compile("mini-., mini-.")
    )
    page.get_by_role("link", name="asr 31 benchmarks").click()
    table = card(page, "Benchmarks")
    expect(table).to_contain_text("4 of 31 got worse or failed a gate")
    assert table.locator("tbody th a").all_inner_texts()[:4] == ["keyword-spotter", "b7", "b19", "b28"]
    expect(table.locator("tbody tr").first).to_contain_text("accuracy failed")
    worst = table.get_by_role("row").filter(has=page.get_by_role("link", name="b7", exact=True))
    expect(worst.locator(".sparkline")).to_have_count(2)
    expect(worst).to_contain_text(
        re.compile(r"\+(29|30)\.\d% worse.*up to c10 \(11 Jan 2026\)\. It came with a new OS build")
    )

    worst.get_by_role("button", name="intended").first.dblclick(delay=300)
    expect(table).to_contain_text("3 of 31")
    assert marks_of(daemon) == ["intended", "intended"]

    page.get_by_label("Search").fill("B2")
    expect(table.locator("tbody th a").first).to_have_text("b28")
    page.get_by_label("Show").select_option("changes")
    page.reload()
    expect(page.locator("td.name")).to_have_text(["b28", "b28"])


def test_each_chart_has_every_machine_and_more_come_without_a_jump(page, daemon):
    import_regressions(daemon)
    page.goto("/#/history?utm_source=mail")
    legends = page.get_by_role("list", name="Machines")
    expect(legends).to_have_text([re.compile("mini-1.*mini-2")] * 5)
    more = page.get_by_role("button", name="Show more benchmarks")
    more.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    more.click()
    expect(legends).to_have_count(10)
    assert page.evaluate("scrollY") == place > 0
    page.goto("/#/jobs?utm_source=mail")
    expect(page.get_by_role("row").nth(1)).to_contain_text("imported")


def test_old_commits_that_another_machine_runs_later_move_no_point(page, daemon):
    import_values(daemon, [10] * 10 + [12] * 10)
    import_values(daemon, [20] * 4, "mini-2", start=datetime(2026, 3, 1, tzinfo=UTC))
    page.goto("/#/history")
    page.get_by_role("application").press("End")
    expect(page.locator(".caption")).to_contain_text(re.compile(r"12\.0 ms.*c19.*mini-1"))


def test_a_change_is_compared_by_typical_runs_and_blames_a_range(page, daemon):
    import_values(daemon, [10] * 12 + [30] + [12] * 12, every=5)
    page.goto("/#/history")
    change = page.get_by_role("row").filter(has_text="worse")
    expect(change).to_contain_text(
        re.compile(r"after c(55|60) \(\d+ \w+ 2026\), up to c(60|65) \(\d+ Mar 2026\)")
    )
    change.get_by_role("link", name="Compare").click()
    expect(page.get_by_text("These are typical runs")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="Predict")).to_contain_text(
        re.compile(r"regressed.*\+(19|20)\.")
    )


def test_a_change_that_only_a_filter_shows_can_be_marked(page, daemon):
    # All of the series steps at c10. Without the second system's points, the step is at c14.
    results = [
        {
            "context": {"benchmark": "encoder", "commit": f"c{n}"},
            "os_build": "B" if 10 <= n < 14 else "A",
            "predict_ms": (10 if n < 10 else 12) + n % 3 / 100,
        }
        for n in range(26)
    ]
    for result in results:
        daemon.import_results(result).json(201)
    page.goto("/#/history?os_build=A")
    button = page.get_by_role("row").filter(has_text="up to c14").get_by_role("button", name="noise")
    button.click()
    expect(button).to_have_attribute("aria-pressed", "true")


def test_zoom_and_picks_survive_going_back_and_a_phone_zooms_to_the_latest(browser, daemon):
    import_history(daemon, length=60)
    with dashboard(browser, daemon, width=390) as page:
        page.goto("/#/history")
        page.get_by_role("button", name="Latest 20").click()
        expect(page.get_by_role("button", name="Show all")).to_be_enabled()
        for place in (0, 19):
            click_point(page, place, 20)
        expect(page.locator(".picks")).to_contain_text(re.compile("c40.*c59"))
        page.get_by_role("link", name="Compare these two").click()
        expect(card(page, "Gates")).to_be_visible()
        page.go_back()
        expect(page.locator(".picks")).to_contain_text(re.compile("c40.*c59"))
        expect(page.get_by_role("button", name="Show all")).to_be_enabled()
