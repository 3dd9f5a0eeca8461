import argparse
import sys
import time
from collections.abc import Callable, Iterator

from . import table
from .commands import BenchError
from .figures import Figure, Target
from .places import ROOT
from .rows import (
    analysis,
    comparing,
    core_ai,
    fidelity,
    fixing,
    fleet,
    heavy_lab,
    history,
    iree,
    lowering,
    project_page,
    queueing,
    suite,
    upload,
)

ROWS: dict[str, Callable[[], Iterator[Figure]]] = {
    "fidelity": fidelity.beside_a_bare_loop,
    "under-load": fidelity.under_load,
    "iree": iree.beside_its_own_tool,
    "lowering": lowering.predict_time,
    "lowering-memory": lowering.peak_memory,
    "job": queueing.default_job,
    "compare": comparing.stopping_early,
    "fallback": analysis.beside_coremltools,
    "check": analysis.check_beside_coremltools,
    "coreai": core_ai.beside_a_bare_loop,
    "fix": fixing.beside_loading_and_saving,
    "loop": fixing.whole_loop,
    "suite": suite.with_one_of_twenty_changed,
    "prediction-upload": upload.for_a_prediction,
    "large-graph": analysis.ten_times_the_ops,
    "project-page": project_page.with_ten_times_the_benchmarks,
    "change-points": history.beside_otava,
    "import": history.beside_lnt,
    "import-memory": heavy_lab.memory_of_imports,
    "heavy-lab": heavy_lab.among_a_million,
    "upload": upload.a_gibibyte,
    "upload-again": upload.with_another_graph,
    "claim": queueing.claiming,
    "fleet": fleet.beside_pgbench,
    "backlog": queueing.after_a_backlog,
    "idle": queueing.idling,
}


def figures_of(row: str) -> Iterator[Figure]:
    """A fault costs its own row, and not the whole run."""
    start = time.monotonic()
    try:
        yield from ROWS[row]()
    except (BenchError, OSError) as error:
        print(f"{row}: {error}", file=sys.stderr)
        yield Figure(f"`{row}`", "", Target(""), [], "It could not be run")
    print(f"{row} took {time.monotonic() - start:.0f} s", file=sys.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description="Measures aneprof beside its peers. With no ROW it runs them all and, if each was "
        "measured, rewrites the table of docs/performance.md. It ends with 1 if a target is missed or a "
        "figure was not measured.",
    )
    parser.add_argument("rows", metavar="ROW", nargs="*", choices=[*ROWS], help=", ".join(ROWS))
    rows = parser.parse_args().rows

    figures, start = [], time.monotonic()
    print(table.HEAD, flush=True)
    for row in rows or ROWS:
        for figure in figures_of(row):
            figures.append(figure)
            print(table.line_of(figure), flush=True)
    is_complete = all(figure.values for figure in figures)
    if not rows and is_complete:
        table.rewrite(ROOT / "docs/performance.md", figures, time.monotonic() - start)
    return 0 if is_complete and all(figure.holds() for figure in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
