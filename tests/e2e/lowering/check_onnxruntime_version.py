"""Runs beside the lowering's tests when tests/full/test_newest_onnxruntime.py gives them another library."""

import os


def test_the_workers_load_the_version_under_test(daemon, relu):
    engines = daemon.profile(relu)["result"]["machine"]["engines"]
    versions = {engine["name"]: engine["version"] for engine in engines}
    assert versions["onnxruntime"] == os.environ["ANEPROF_TEST_ONNXRUNTIME_VERSION"]
