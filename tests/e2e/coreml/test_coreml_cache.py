"""Core ML's cache, which macOS may purge and daemons may share. The double stands in for it."""

from harness import EXAMPLE, only_measurement
from stand_ins.coreml_double import ON_CPU, warnings_of
from team import gates_of


def test_a_warm_launch_that_had_to_compile_is_not_counted_as_warm(start_mac, double, worker):
    double.set(milliseconds={"cold": 400})
    worker.before("warm", f'rm "$folder/warm.sh"; mv "{double.cache}" "$folder/purged"')
    measurement = only_measurement(
        double.profile(start_mac("--worker", worker.path), EXAMPLE, launches=2, **ON_CPU)
    )
    _, purged, warm = measurement["launches"]
    assert (purged["recompiled"], "recompiled" in warm) == (True, False)
    assert measurement["warm_compile_ms"] == warm["load_ms"]
    assert "purged" in warnings_of(measurement)["recompiled"]


def test_if_every_launch_compiles_there_is_no_warm_time_and_no_gate_on_it_passes(mac, double):
    double.set(purges_before_loads=True)
    measurement = only_measurement(double.profile(mac, EXAMPLE, launches=2, **ON_CPU))
    assert (measurement["warm_compile_ms"], measurement["predict"]["launches"]) == (None, 2)
    assert "compile again" in measurement["unmeasured"]["warm_compile_ms"]
    job = mac.compare(EXAMPLE, EXAMPLE, engine="coreml", gates=["warm_compile_ms"], **ON_CPU)
    assert gates_of(job["result"]["comparison"]) == {"warm_compile_ms": "unchecked"}


def test_a_daemon_with_a_lock_of_its_own_leaves_anothers_cache_alone(start_daemon, double):
    environment = {name: value for name, value in double.environment.items() if name != "CFFIXED_USER_HOME"}
    first, second = (start_daemon(environment=environment) for _ in range(2))
    for daemon in (first, second, first):
        double.profile(daemon, EXAMPLE, cold=False, **ON_CPU)
    assert [bool(load["cold"]) for load in double.journal("load")[-2:]] == [False, False]


def test_each_cold_load_starts_a_shader_cache_that_its_warm_loads_share(mac, double):
    for _ in range(2):
        double.profile(mac, EXAMPLE, compute_units=["cpu_and_gpu"])
    cold, warm, next_cold, next_warm = (entry["path"] for entry in double.journal("shader_cache"))
    assert cold == warm != next_cold == next_warm
