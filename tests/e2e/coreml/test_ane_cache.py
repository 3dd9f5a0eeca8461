"""The `ane` engine's compile cache, against the double."""

import os
import shutil
from shlex import quote

import numpy as np
import pytest
from fleet import eventually
from harness import PROGRAMS, WAIT, only_measurement
from sample_models.kernels import doubling, given, outputs_of, scaling, values
from stand_ins.coreml_double import fault, warnings_of


@pytest.fixture
def kernel(tmp_path):
    return doubling(tmp_path / "twice.mil")


def cache_use(daemon, model, **options):
    job = daemon.profile(model, engine="ane", **({"cold": False} | options))
    assert job["state"] == "succeeded", job["error"]
    return only_measurement(job)["breakdown"]["compile_cache"]


def entries(daemon):
    return sorted(daemon.data.glob("engine-caches/ane/programs/*"))


def test_a_hit_compiles_nothing_and_a_cold_load_always_does(ane, double, kernel):
    assert cache_use(ane, kernel) == "miss"
    ane.restart()
    assert cache_use(ane, kernel) == "hit"
    assert len(double.journal("ane_compile")) == 1
    assert cache_use(ane, kernel, cold=True) == "miss"
    assert (len(double.journal("purge")), len(double.journal("ane_compile"))) == (1, 2)


def test_other_weights_are_another_program_though_the_framework_hashes_none(ane, tmp_path):
    for seed in (1, 2, 1):
        model = scaling(tmp_path / "k.mil", values(seed))
        job = ane.profile(model, engine="ane", cold=False, **given(ane, x=values(0)))
        np.testing.assert_array_equal(outputs_of(ane, job)["y"], values(0) * values(seed))
    assert only_measurement(job)["breakdown"]["compile_cache"] == "hit"


@pytest.mark.parametrize("field", ["chip", "os_build"])
def test_another_chip_or_os_build_compiles_again(start_mac, worker, kernel, field):
    daemon = start_mac("--allow-engines", "ane", "--worker", worker.path)
    assert [cache_use(daemon, kernel), cache_use(daemon, kernel)] == ["miss", "hit"]
    renaming = f"""sed 's/"{field}":"[^"]*"/"{field}":"newer"/'"""
    worker.before("probe", f'{quote(str(PROGRAMS / "aneprof-worker"))} "$@" 3>&1 | {renaming} >&3; exit')
    daemon.restart()
    assert cache_use(daemon, kernel) == "miss"


@pytest.mark.parametrize(
    "spoil", [shutil.rmtree, lambda folder: (folder / "model.mil").write_text("damaged")]
)
def test_an_entry_that_is_gone_or_does_not_load_is_rebuilt(ane, double, kernel, spoil):
    cache_use(ane, kernel)
    spoil(*double.compiled_programs())
    assert [cache_use(ane, kernel), cache_use(ane, kernel)] == ["stale", "hit"]


def test_a_warm_launch_that_had_to_compile_says_so(start_mac, worker, double, kernel):
    daemon = start_mac("--allow-engines", "ane", "--worker", worker.path)
    worker.before("warm", f"rm -r {quote(str(double.home / 'aned'))}")
    assert "recompiled" in warnings_of(only_measurement(daemon.profile(kernel, engine="ane")))


def test_a_failed_load_is_tried_once_more(ane, double, kernel):
    double.set(busy_loads=1)
    assert cache_use(ane, kernel) == "miss"
    first, second, *_ = double.journal("ane_load")
    assert (first["pid"], second["time"] - first["time"] >= 0.1) == (second["pid"], True)

    double.set(busy_loads=2)
    earlier = len(double.journal("ane_load"))
    assert "No free slot" in ane.profile(kernel, engine="ane")["error"]["detail"]
    assert len(double.journal("ane_load")) == earlier + 2
    assert (entries(ane), double.compiled_programs()) == ([], [])


def test_a_compile_that_is_cut_off_leaves_no_entry_and_its_files_go_later(ane, double, kernel, tmp_path):
    double.set(faults=[fault("ane_compile", "hang")])
    job_id = ane.submit(kernel, engine="ane")
    eventually(lambda: double.journal("ane_compile"))
    ane.post(f"/v1/jobs/{job_id}/cancel", headers=WAIT)
    assert (entries(ane), len(double.program_folders())) == ([], 1)
    double.set(faults=[])
    job = ane.profile(doubling(tmp_path / "other.mil", "z"), engine="ane")
    assert "suspect_timing" in warnings_of(only_measurement(job))
    assert double.program_folders() == []


def test_the_cache_is_bounded_and_the_system_drops_what_it_evicts(ane, double, kernel, tmp_path):
    cache_use(ane, kernel)
    (oldest,), (compiled,) = entries(ane), double.compiled_programs()
    for number in range(127):
        (oldest.with_name(f"{number:064}") / "weights").mkdir(parents=True)
    os.utime(oldest, (0, 0))
    cache_use(ane, doubling(tmp_path / "other.mil", "z"))
    assert (len(entries(ane)), oldest.exists(), compiled.exists()) == (128, False, False)

    with (entries(ane)[0] / "weights/large.bin").open("wb") as sparse:
        sparse.truncate(9 << 30)
    cache_use(ane, kernel)
    assert not any((entry / "weights/large.bin").exists() for entry in entries(ane))
