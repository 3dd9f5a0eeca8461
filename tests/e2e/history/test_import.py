"""Results that were measured elsewhere."""

import json

import pytest
from harness import QUICK_FLAGS, only_measurement

CSV = """benchmark,commit,time,predict_ms,size_bytes
encodér,c1,2026-03-01,4.8,1200000
decoder,c2,2026-03-02,1.125,900
"""


def values_of(daemon, **query):
    return {
        series["benchmark"]: [point["value"] for point in series["points"]]
        for series in daemon.history(**query)
    }


def figures_of(jobs):
    return [
        (job["request"]["context"], job["result"]["imported"], only_measurement(job)["predict"])
        for job in jobs
    ]


def test_launches_keep_their_samples_and_can_be_compared(daemon):
    def result(times):
        return {
            "context": {},
            "machine": "mini-1",
            "compute_units": "cpu_only",
            "launches": [{"predict_ms": [time, time + 0.2]} for time in times],
        }

    base, slower = daemon.import_results([result([4.8, 4.9, 4.7]), result([6, 6.1, 5.9])]).json(201)["jobs"]
    measurement = only_measurement(daemon.get(f"/v1/jobs/{base['id']}?samples=true").json())
    assert (measurement["engine"], measurement["predict"]["median_ms"]) == ("unknown", pytest.approx(4.9))
    assert measurement["launches"][0]["predict_ms"] == [4.8, 5.0]
    assert (
        measurement["warm_compile_ms"],
        measurement["launches"][0]["load_ms"],
        base["result"]["model"],
    ) == (None, None, None)
    report = daemon.get(f"/v1/compare?base={base['id']}&candidate={slower['id']}").json()
    assert [(one["metric"], one["verdict"]) for one in report["comparisons"]] == [("predict_ms", "regressed")]
    assert not report["comparison"]["same_model"]
    assert "Imported, and not measured here" in daemon.cli("jobs", base["id"]).stdout
    assert daemon.history(metric="size_bytes") == []


@pytest.mark.parametrize(
    "summary", [{"predict_ms": 4.8}, {"predict": {"median_ms": 4.8}}, {"launches": [{"median_ms": 4.8}]}]
)
def test_a_summary_is_one_launch_and_nothing_is_made_up(module_daemon, summary):
    (job,) = module_daemon.import_results(summary).json(201)["jobs"]
    predict = only_measurement(job)["predict"]
    assert {name: value for name, value in predict.items() if value is not None} == {
        "median_ms": 4.8,
        "launches": 1,
    }
    report = module_daemon.get(f"/v1/compare?base={job['id']}&candidate={job['id']}").json()
    assert report["comparison"]["verdict"] == "inconclusive"
    for name in module_daemon.report_formats():
        assert module_daemon.get(f"/v1/jobs/{job['id']}/report?format={name}").status == 200


def test_our_own_jobs_move_to_another_daemon_whole(daemon, start_daemon, relu, tmp_path):
    exported = daemon.cli(
        "profile", relu, *QUICK_FLAGS, "--ops", "--samples", "--json", "--commit", "c1"
    ).stdout
    (original,) = json.loads(exported)["jobs"]
    other = start_daemon()
    assert other.cli("import", "-", input=exported).stdout == "-: imported 1 result.\n"
    assert "0 new" in other.cli("import", "-", input=exported).stdout
    (listed,) = other.get("/v1/jobs").json()["jobs"]
    assert other.job(listed["id"])["result"] == original["result"] | {
        "imported": {"format": "job", "measured_at": original["created_at"]}
    }
    (ours,), (theirs,) = daemon.history(), other.history()
    ours["points"][0] |= {"job": listed["id"], "imported": True}
    assert ours == theirs
    assert "jobs[1]" in other.import_results({"jobs": [original, original | {"kind": "doctor"}]}).problem(
        400, "invalid_request"
    )


def test_coreml_cli_gives_a_result_for_each_setting(daemon):
    latency = {
        "compile_ms": 40.5,
        "median_ms": 2.5,
        "mean_ms": 2.6,
        "min_ms": 2.4,
        "max_ms": 3,
        "std_ms": 0.1,
        "iterations": 10,
    }
    hardware = {
        "device": "arm64",
        "chip": "Apple M4",
        "ram": "24GB",
        "os_version": "macOS 26.3.1",
        "timestamp": "2026-03-01T10:30:00.5+01:00",
    }
    results = [
        {"compute_units": "cpu_only", "summary": {}, "latency": latency},
        {"compute_units": "cpu_and_gpu", "latency": {"error": "No GPU"}},
    ]
    document = {
        "hardware": hardware,
        "models": [{"model_name": "encoder", "cold_compile_ms": 900, "results": results}],
    }
    _, failed, _ = daemon.import_results(document, project="asr").json(201)["jobs"]
    assert (failed["state"], failed["error"]["detail"]) == ("failed", "No GPU")
    (series,) = daemon.history(project="asr")
    assert series.items() >= {"benchmark": "encoder", "engine": "coreml", "machine": "Apple M4 24GB"}.items()
    assert (
        series["points"][0].items()
        >= {"value": 2.5, "time": "2026-03-01T09:30:00.500000Z", "os_build": "macOS 26.3.1"}.items()
    )
    assert values_of(daemon, metric="warm_compile_ms") == {"encoder": [40.5]}
    assert values_of(daemon, metric="cold_compile_ms", compute_units="all") == {"encoder": [900]}
    del latency["median_ms"]
    assert "models[0]: results[0]: key 'median_ms' not found" in daemon.import_results(document).problem(
        400, "invalid_request"
    )


def test_google_benchmarks_repetitions_are_one_launch(daemon):
    def row(name, time, unit, aggregate=None):
        kind = (
            {"run_type": "aggregate", "aggregate_name": aggregate} if aggregate else {"run_type": "iteration"}
        )
        return {
            "name": f"{name}_{aggregate}",
            "run_name": name,
            "real_time": time,
            "cpu_time": 1,
            "time_unit": unit,
        } | kind

    rows = [
        row("a", 2e6, "ns"),
        row("b", 0.5, "s", "median"),
        row("a", 4000, "us"),
        row("a", 99, "ms", "mean"),
        row("b", 9, "s", "stddev"),
    ]
    document = {"context": {"host_name": "lab", "date": "2026-03-01T09:30:00+00:00"}, "benchmarks": rows}
    first, _ = daemon.import_results(document).json(201)["jobs"]
    assert only_measurement(first)["predict"].items() >= {"launches": 1, "samples": 2}.items()
    assert values_of(daemon, machine="lab") == {"a": [3], "b": [500]}
    rows[2]["time_unit"] = "min"
    assert "benchmarks[2]" in daemon.import_results(document).problem(400, "invalid_request")


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace(",", "\t"),
        CSV.replace(",", " , ").strip(),
        CSV.replace(",", ";"),
        "sep=;\n" + CSV.replace(",", ";").replace(".", ",").replace("1200000", "1.200.000"),
        "Results, March\n\n" + CSV.replace("\n", ",\n,,\n"),
        CSV.replace("predict_ms,size_bytes", '"Predict (ms)",Size Bytes').replace("1200000", '"1,200,000"'),
        CSV.replace("decoder", CSV.partition("\n")[0] + "\ndecoder").replace("1200000", "1.2E+06"),
    ],
)
def test_csv_as_people_save_it_reads_the_same(module_daemon, saved):
    clean = module_daemon.import_results(CSV).json(201)["jobs"]
    assert [only_measurement(job)["predict"]["median_ms"] for job in clean] == [4.8, 1.125]
    assert figures_of(module_daemon.import_results(saved).json(201)["jobs"]) == figures_of(clean)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (CSV.replace("1.125", "fast"), 'Line 3, column `predict_ms`: "fast" is not a number'),
        (CSV.replace("1.125", "-1"), "Line 3: `predict_ms` must be more than 0"),
        (CSV.replace("1.125", "1,125"), "Line 3: cell 6 has no heading"),
        (CSV.replace("1.125", '"1,5"'), "decimal mark"),
        ("benchmark;predict_ms\na;1.125\n", "could be 1.125 or 1125"),
        ("benchmark,commit,predict_ms,size_bytes\na,c1,1,2\nb,3,4\n", "Line 3 has 3 cells"),
        (CSV.replace("2026-03-02", "03/02/2026"), 'Line 3: "03/02/2026" is not a time'),
        (CSV.replace("predict_ms", "predict_s"), 'Did you mean "predict_ms"?'),
        (CSV.replace("size_bytes", "Predict ms"), "repeats"),
        (CSV.replace("decoder", '"decoder'), "Line 3 opens a quote"),
        (CSV.replace("1.125,900", ","), "Line 3: It has no figure"),
        (CSV.encode("latin-1"), "Line 2, column `benchmark`: It is not UTF-8"),
        (CSV.encode("utf-16"), "not UTF-8"),
        ("predict_ms\n", "no result"),
        (CSV + "Total,,,5.925,1200900\n", 'Line 4: "Total" looks like a sum'),
        ("benchmark,latency\na,1\n", "no column is a metric"),
        ('// A note\n{\n"predict_ms": 1\n}', "neither JSON"),
        ("a,b\n1,2\n", "neither JSON"),
        ("", "empty"),
        (
            [{"predict_ms": 1}, {"predict_ms": 1, "machin": "m"}],
            'Row 2 ([1]): It has an unknown field "machin". Did you mean "machine"?',
        ),
        (
            [{"predict_ms": 1}, {"launches": [{"predict_ms": []}]}],
            "Row 2 ([1]): `launches[0].predict_ms` has 0 items",
        ),
        ({"predict_ms": 1, "predict": {"median_ms": 2}}, "only one"),
    ],
)
def test_a_fault_is_named_and_nothing_is_imported(module_daemon, body, cause):
    assert cause in module_daemon.import_results(body, project="refused").problem(400, "invalid_request")
    assert module_daemon.get("/v1/jobs?project=refused").json()["jobs"] == []


def test_an_import_has_its_limits(start_daemon):
    daemon = start_daemon("--max-import-results", 2, "--max-import-bytes", 200, "--max-queued-jobs", 1)
    daemon.import_results(CSV).json(201)
    assert "--max-import-results" in daemon.import_results("predict_ms\n1\n2\n3\n").problem(413, "too_large")
    assert "--max-import-bytes" in daemon.import_results(CSV * 2).problem(413, "too_large")


def test_one_bad_file_does_not_stop_the_others(daemon, tmp_path):
    (tmp_path / "bad.csv").write_text("predict_ms\nslow\n")
    (tmp_path / "good.csv").write_text(CSV.replace("\n", ",Remarks\n"))
    done = daemon.cli("import", "bad.csv", "gone.csv", "good.csv", "--branch", "main", status=2, cwd=tmp_path)
    assert "bad.csv: Line 2" in done.stderr
    assert "gone.csv" in done.stderr
    assert 'good.csv: The column "Remarks" is not one of ours' in done.stderr
    assert values_of(daemon, branch="main") == {"encodér": [4.8], "decoder": [1.125]}


def test_an_import_answers_with_the_jobs_as_they_are_stored(daemon):
    results = [{"machine": "mini-1", "compute_units": "all", "launches": [{"predict_ms": [4.8, 4.9]}]}]
    answered = daemon.user("ci").import_results(results).json(201)["jobs"]
    answered += daemon.import_results(CSV).json(201)["jobs"]
    assert answered == daemon.jobs()
