"""The figures as Markdown."""

import math
import os
import platform
import re
import statistics
from pathlib import Path

import psutil

from .commands import output_of
from .figures import Figure, rounded

HEADING = "## Figures\n"
HEAD = "| What | Compared with | Median (quartiles) | Target | Holds | Ours and theirs |\n" + "|---" * 6 + "|"


def uncertainty_of(values: list[float]) -> str:
    """The number of values below the true median is binomial, which gives the ranks that enclose it."""
    ordered = sorted(values)
    rank = max(math.floor((len(values) - 1.96 * math.sqrt(len(values))) / 2) - 1, 0)
    return f"The median's 95% interval is {ordered[rank]:.3f} to {ordered[-1 - rank]:.3f}"


def line_of(figure: Figure) -> str:
    measured, verdict, detail = "Not measured", "", figure.detail
    if figure.values:
        # Three digits would hide whether a ratio is within 1%.
        is_close = figure.target.highest - figure.target.lowest < 0.1
        quartiles = (
            statistics.quantiles(figure.values, method="inclusive")
            if len(figure.values) > 1
            else figure.values * 3
        )
        low, median, high = (f"{value:.3f}" if is_close else rounded(value) for value in quartiles)
        measured, verdict = f"{median}{figure.unit} ({low} to {high})", "Yes" if figure.holds() else "**No**"
        if is_close:
            detail = f"{detail}. {uncertainty_of(figure.values)}"
    cells = [figure.what, figure.beside, measured, figure.target.text, verdict, detail]
    return f"| {' | '.join(cells)} |"


def describe_machine() -> str:
    if psutil.MACOS:
        chip = output_of(["sysctl", "-n", "machdep.cpu.brand_string"]).strip()
        system = f"macOS {platform.mac_ver()[0]}"
    else:
        names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        chip = names[0] if names else platform.machine()
        system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return f"{chip}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, {system}"


def rewrite(page: Path, figures: list[Figure], seconds: float) -> None:
    """The table is the page's last section."""
    method, _, _ = page.read_text().partition(HEADING)
    lines = [
        HEADING,
        f"These are from one run of {math.ceil(seconds / 60)} minutes, on: {describe_machine()}.\n",
        HEAD,
        *map(line_of, figures),
    ]
    page.write_text(method + "\n".join(lines) + "\n")
