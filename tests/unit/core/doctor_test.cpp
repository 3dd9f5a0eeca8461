#include <doctest/doctest.h>

#include <algorithm>

#include "core/doctor/diagnose.hpp"

namespace aneprof {
namespace {

Evidence launch_daemon_with(MachineState state) {
  const Measurement measurement{.engine = "coreml",
                                .compute_units = ComputeUnits::cpu_and_neural_engine,
                                .status = MeasurementStatus::ok,
                                .predict = PredictStatistics{.median_ms = 1},
                                .placement = Placement{.by_count = {.cpu = 75, .ane = 25}},
                                .launches = {{.machine_state = std::move(state)}}};
  const Machine machine{
      .os = "macOS", .service = "launch_daemon", .engines = {{.name = "coreml", .available = true}}};
  return {.first = {.machine = machine, .measurements = {measurement}}};
}

CheckStatus status_of(const Evidence& evidence, const std::string& name) {
  const std::vector<Check> checks = diagnose(evidence).checks;
  const auto found = std::ranges::find(checks, name, &Check::name);
  REQUIRE(found != checks.end());
  return found->status;
}

TEST_CASE("a worker that is throttled by its class of service is a warning") {
  CHECK(status_of(launch_daemon_with({.quality_of_service = "user_initiated"}), "priority") ==
        CheckStatus::ok);
  CHECK(status_of(launch_daemon_with({.quality_of_service = "utility"}), "priority") == CheckStatus::warning);
}

TEST_CASE("the built-in model must mostly be on the Neural Engine") {
  CHECK(status_of(launch_daemon_with({}), "neural_engine") == CheckStatus::failed);
}

TEST_CASE("free disk is judged in three steps") {
  Evidence evidence = launch_daemon_with({});
  for (const auto& [gibibytes, status] :
       {std::pair(1, CheckStatus::failed), {2, CheckStatus::warning}, {20, CheckStatus::ok}}) {
    evidence.free_disk_bytes = std::int64_t{gibibytes} << 30;
    CHECK(status_of(evidence, "disk") == status);
  }
}

TEST_CASE("only a run with nobody logged in says what a LaunchDaemon can do then") {
  CHECK_FALSE(diagnose(launch_daemon_with({.console_login = true})).questions.at(1).answer);
  CHECK(diagnose(launch_daemon_with({.console_login = false})).questions.at(1).answer.value().find("25.0%") !=
        std::string::npos);
}

TEST_CASE("paths are cleared from a message, but for the system's own") {
  CHECK(without_paths(R"(No "/Users/a b/x.bin", ~/y or /System/Library/z.)", {"/Users/a b"}) ==
        R"(No "<path>", <path> or /System/Library/z.)");
}

}  // namespace
}  // namespace aneprof
