"""What a person does on the dashboard, and what they look for."""

import random
from datetime import UTC, datetime, timedelta

from browser import card

HTML = "<img src=x onerror=alert(1)><b>bold & 'so\""
REPOSITORY = "https://git.example.com/team/asr"
CAUSES = "Why ops are off the Neural Engine"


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
