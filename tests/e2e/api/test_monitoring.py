"""Metrics and the log."""

import re

from harness import only_measurement
from prometheus_client.parser import text_string_to_metric_families


def read_metrics(daemon):
    families = list(text_string_to_metric_families(daemon.get("/metrics").body.decode()))
    assert all(family.documentation and family.type != "unknown" for family in families)
    return {
        (sample.name.removeprefix("aneprof_"), *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }


def test_prometheus_reads_what_has_happened(daemon, relu):
    assert read_metrics(daemon)["queued_jobs",] == 0
    (launch,) = only_measurement(daemon.profile(relu, launches=1, cold=False))["launches"]
    daemon.get('/v1/jobs/"quoted\\')
    daemon.request("BREW", "/pot")
    with daemon.queue_held():
        daemon.submit(relu)
        metrics = read_metrics(daemon)
    expected = {
        ("queued_jobs",): 1,
        ("running_jobs",): 0,
        ("queue_state", "open"): 1,
        ("jobs_run_total", "succeeded"): 1,
        ("job_run_seconds_bucket", "+Inf"): 1,
        ("stored_files_bytes",): relu.stat().st_size,
        ("http_requests_total", "GET", "/v1/jobs/{id}", "404"): 1,
        ("http_requests_total", "-", "-", "404"): 1,
    }
    assert {key: metrics[key] for key in expected} == expected
    assert (
        launch["load_ms"] / 1000 < metrics["launch_seconds_total", "warm"] < metrics["job_run_seconds_sum",]
    )
    assert min(metrics["longest_wait_seconds",], metrics["disk_free_bytes",], metrics["memory_bytes",]) > 0


def test_the_log_ties_a_request_to_its_token_and_its_job(start_daemon, relu):
    daemon = start_daemon("--path-roots", relu.parent)
    reply = daemon.user("ci").post_job(relu, {"X-Request-Id": "build-7"})
    job_id = daemon.wait(reply.json(202)["id"])["id"]
    other = daemon.get(f"/v1/jobs/{job_id}", {"X-Request-Id": "two words"}).headers["X-Request-Id"]
    daemon.stop()
    log = daemon.log.read_text()
    assert reply.headers["X-Request-Id"] == "build-7"
    assert re.search(f"Request build-7 POST /v1/jobs 202 .* token=ci made=/v1/jobs/{job_id}", log)
    assert re.search(f"Request {other} GET .* job={job_id}", log)
    assert (f"Job {job_id} succeeded" in log, "two words" in log) == (True, False)


def test_a_name_cannot_forge_a_line_of_the_log(daemon, relu):
    daemon.profile(relu, model={"path": str(relu), "name": "a\nforged \x1b[2J"})
    daemon.get("/v1/jobs/a%0Aforged%1B")
    assert all(re.match(r"\d{4}-[^\x1b]*$", line) for line in daemon.log.read_text().splitlines())
