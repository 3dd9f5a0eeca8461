"""A fix whose rewrite is broken, whose coremltools fails, or whose result loses its race."""

import psutil
import pytest
from fix.fixing import fix, float32_model, kept, outcome
from python_tools import with_altered_rewriter, with_coremltools

BROKEN = """
from coremltools.converters.mil import Builder as mb

right = rewrite


def rewrite(edit):
    right(edit)
    edit.replace(lambda op, new: {wrong}, "tanh")
"""
AFTER_WRITING = """
import os, signal, threading

write = Package.save


def save(self, path):
    write(self, path)
    {fault}


Package.save = save
"""


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    return float32_model(tmp_path_factory.mktemp("models") / "wide.mlpackage")


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ("mb.sigmoid(x=new[op.x])", "does not agree with the original"),
        ("mb.mul(x=new.copy(op)[0], y=np.float16(1.03))", "needs 40.0 dB"),
        (
            "mb.pow(x=np.float16(2), y=mb.cast(x=new[op.x], dtype='fp16'))",
            "would find something new, pow_base_two",
        ),
        ("mb.reshape(x=new[op.x], shape=[7])", "could not be applied"),
    ],
)
def test_a_rewrite_that_is_broken_on_purpose_is_dropped(start_daemon, wide, tmp_path, wrong, words):
    tools = with_altered_rewriter(tmp_path / "tools", "placement/float16", BROKEN.format(wrong=wrong))
    report = fix(start_daemon(environment=tools), wide, tmp_path / "fixed.mlpackage", "--only=float16")
    assert (kept(report), outcome(report, "float16")["status"]) == ([], "dropped")
    assert words in outcome(report, "float16")["reason"]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("os.kill(os.getpid(), signal.SIGSEGV)", "coremltools was killed by SIGSEGV"),
        ("raise OSError('The disk is gone')", "coremltools exited with status 1"),
        ("threading.Event().wait()", "had not finished after 8 s"),
    ],
)
def test_a_crash_or_a_hang_fails_the_job_and_leaves_nothing(start_daemon, wide, tmp_path, fault, words):
    daemon = start_daemon(
        environment=with_altered_rewriter(tmp_path / "tools", "package", AFTER_WRITING.format(fault=fault))
    )
    daemon.add_model(wide)
    stored = set(daemon.stored_files())
    (tmp_path / "out").mkdir()
    limit = ["--launch-timeout-s", "8"] if "wait" in fault else []
    done = daemon.cli("fix", wide, "-o", tmp_path / "out/fixed.mlpackage", *limit, status=1)

    assert words in done.stderr
    assert (list((tmp_path / "out").iterdir()), set(daemon.stored_files())) == ([], stored)
    assert list(daemon.data.rglob("*.mlpackage")) == []
    left = [
        one
        for one in psutil.process_iter(["cmdline"])
        if str(daemon.data) in " ".join(one.info["cmdline"] or ())
    ]
    assert psutil.wait_procs([one for one in left if one.pid != daemon.process.pid], timeout=30)[1] == []


@pytest.mark.parametrize(("fixed_ms", "status"), [(5, "kept"), (20, "dropped")])
def test_on_a_mac_a_rewrite_for_speed_must_not_lose_its_race(
    start_daemon, double, worker, wide, tmp_path, fixed_ms, status
):
    double.expect(wide)
    worker.script_times(
        **{"wide": [10 + place % 3 / 100 for place in range(200)], "wide-fixed": [fixed_ms] * 200}
    )
    mac = start_daemon("--worker", worker.path, environment=double.environment | with_coremltools())
    report = fix(mac, wide, tmp_path / "fixed.mlpackage")

    raced = outcome(report, "float16")
    assert (raced["status"], raced["race"]["test_double"]) == (status, True)
    assert raced["race"]["predict"]["verdict"] == ("improved" if status == "kept" else "regressed")
    assert ("race" in report, "speed_unknown" in report) == (status == "kept", False)
    text = mac.get(f"/v1/jobs/{mac.jobs()[0]['id']}/report").body.decode()
    assert ("no measurement" in " ".join(text.split()), " ms" in text) == (True, False)
