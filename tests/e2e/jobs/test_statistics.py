"""Verdicts and change points, on recorded and on seeded measurements."""

import csv
import json
import subprocess

import numpy as np
import pytest
from harness import PROGRAMS


def judge(kind, rows):
    lines = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    done = subprocess.run(
        [PROGRAMS / "judge-values", kind], input=lines, capture_output=True, text=True, check=True
    )
    return [line.split() for line in done.stdout.splitlines()]


def percent_with(verdicts, answers):
    return 100 * np.mean([verdict in verdicts for verdict, *_ in answers])


@pytest.fixture(scope="module")
def launches(shared):
    """For each recorded run, the medians of 20 launches of identical code."""
    with (shared / "series/macmini-pyperf/samples.tsv").open() as file:
        runs = [row["processes"].split(";") for row in csv.DictReader(file, delimiter="\t")]
    return np.array(
        [[np.median(np.int64(launch.split(","))) for launch in run[:20]] for run in runs if len(run) >= 20]
    )


@pytest.mark.parametrize("kind", ["pairs", "sequence"])
def test_pairs_raise_few_false_alarms_and_catch_a_5_percent_slowdown(launches, kind):
    pairs = np.random.default_rng(0).permuted(launches.reshape(-1, 10, 2), axis=2)
    ratios = pairs[..., 0] / pairs[..., 1]
    false_alarms = percent_with({"regressed", "improved"}, judge(kind, ratios))
    caught = percent_with({"regressed"}, judge(kind, ratios * 1.05))
    print(f"of {len(ratios)} runs, as {kind}: {false_alarms:.2f}% false alarms, {caught:.1f}% caught")
    assert false_alarms <= 0.5
    assert caught >= 98


def test_looking_again_and_again_raises_no_more_false_alarms():
    # With this much noise the floor stops no alarm, and most tests run to their last look.
    answers = judge("sequence", np.exp(np.random.default_rng(0).normal(0, 0.5, (4000, 100))))
    assert percent_with({"regressed", "improved"}, answers) <= 5
    assert np.median([int(pairs) for _, pairs in answers]) >= 30


def test_stored_jobs_raise_few_false_alarms(launches):
    false_alarms = percent_with({"regressed", "improved"}, judge("groups", launches))
    print(f"as stored jobs: {false_alarms:.2f}% false alarms")
    assert false_alarms <= 2


@pytest.mark.parametrize("kind", ["pairs", "groups"])
def test_the_interval_holds_the_true_ratio_19_times_in_20(kind):
    spreads = [0.3] * 4 + [0.3 if kind == "pairs" else 0.1] * 4
    values = np.exp(np.random.default_rng(0).standard_normal((4000, 8)) * spreads)
    held = np.mean([float(low) < 1 < float(high) for _, low, high in judge(kind, values)])
    assert held == pytest.approx(0.95, abs=0.015)


def first_indices(found):
    return np.int64([change.split("-")[0] for change in found])


def test_a_slow_drift_is_one_change_and_a_step_within_it_is_another():
    noise = 1 + np.random.default_rng(0).standard_normal((300, 100)) * 0.015
    drift = 1.008 ** np.clip(np.arange(100) - 20, 0, 60)
    found = judge("shifts", noise * drift)
    ends = [np.int64(changes[0].split("-")) for changes in found if len(changes) == 1 and "-" in changes[0]]
    print(f"drifts: {len(ends) / len(found):.1%} reported as one")
    assert len(ends) >= 0.95 * len(found)
    assert np.median(ends, axis=0) == pytest.approx([21, 80], abs=2)
    with_a_step = judge("shifts", noise * drift * np.where(np.arange(100) >= 50, 1.2, 1))
    assert np.mean([[one for one in changes if "-" not in one] == ["50"] for changes in with_a_step]) >= 0.9


def test_a_step_is_found_at_its_commit_among_spikes():
    random = np.random.default_rng(0)
    steps = random.integers(10, 90, 1000)
    series = (1 + random.standard_normal((1000, 100)) / 100) * np.where(
        np.arange(100) >= steps[:, None], 1.08, 1
    )
    series *= np.where(random.random(series.shape) < 0.02, 1.3, 1)
    misses = [first_indices(found) - step for found, step in zip(judge("shifts", series), steps, strict=True)]
    found, exact, false = (
        100 * np.mean([np.any(test(miss)) for miss in misses])
        for test in (lambda miss: abs(miss) <= 3, lambda miss: miss == 0, lambda miss: abs(miss) > 3)
    )
    print(f"steps: {found:.1f}% found, {exact:.1f}% exactly, and a false change in {false:.1f}% of series")
    assert found >= 99
    assert exact >= 95
    assert false <= 1


def test_most_labelled_talos_changes_are_found(shared):
    folder = shared / "series/mozilla-talos"
    labels = json.loads((folder / "labels.json").read_text())
    series = [np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1)[:, 1] for name in labels]
    reported = [first_indices(found) for found in judge("shifts", series)]
    hits = [
        np.any(abs(found - index) <= 3)
        for found, label in zip(reported, labels.values(), strict=True)
        for index in label["first_index_with_timestamp"]
    ]
    print(f"talos: {sum(hits)} of {len(hits)} found, with {sum(map(len, reported))} reported")
    assert sum(hits) >= 9
    assert sum(map(len, reported)) <= 20
