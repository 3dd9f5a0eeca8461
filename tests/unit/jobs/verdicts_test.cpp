#include <doctest/doctest.h>

#include "core/gates/job_gates.hpp"
#include "tests/unit/jobs/test_lab.hpp"

namespace aneprof {
namespace {

TEST_SUITE_BEGIN("jobs");

const Comparison& predict_time_of(const Job& job) {
  return job.result.value().comparisons.value().at(0);
}

GateStatus status_of(const Job& job, const std::string& name) {
  const std::vector<Gate> gates = gates_of(job);
  return gates.at(std::ranges::find(gates, name, &Gate::name) - gates.begin()).status;
}

// Multiplies the candidate's times by each factor in turn.
void add_noise(ScriptedLauncher& launcher, const std::vector<double>& factors) {
  launcher.on(LaunchKind::turns,
              [factors, next = std::size_t{0}](const LaunchRequest& request, const auto& /*control*/,
                                               LaunchResult& result) mutable {
                if (request.model.name != "candidate") return;
                const double factor = factors[next++ % factors.size()];
                for (double& time : result.block_medians_ms) {
                  time *= factor;
                }
              });
}

void script_the_diff(ScriptedLauncher& launcher, WeightChange weights, double snr_db) {
  launcher.on(LaunchKind::diff, [weights](const auto& /*request*/, const auto& /*control*/,
                                          LaunchResult& result) { result.diff.value().weights = weights; });
  launcher.on(LaunchKind::accuracy,
              [snr_db](const auto& /*request*/, const auto& /*control*/, LaunchResult& result) {
                result.accuracy.at(0).snr_db = snr_db;
              });
}

TEST_CASE_FIXTURE(TestLab, "a plain change, or a plain lack of one, is settled in three pairs") {
  CHECK(predict_time_of(run(comparison("10", "10.01"))).verdict == Verdict::unchanged);
  CHECK(launcher.requests(LaunchKind::turns).size() == 6);
  CHECK(predict_time_of(run(comparison("10", "12"))).confirmation.value().confirmed);
  CHECK(launcher.requests(LaunchKind::turns).size() == 6 + 12);
}

TEST_CASE_FIXTURE(TestLab, "a noisy comparison goes on until it rules out a slowdown") {
  add_noise(launcher, {0.75, 1 / 0.75});
  const Job job = run(comparison("10", "10.01"));
  CHECK(job.result.value().measurements.at(0).launches.size() == 30);
  CHECK(status_of(job, "predict_ms") == GateStatus::passed);
}

TEST_CASE_FIXTURE(TestLab, "a comparison that cannot rule out a slowdown in its time is unchecked") {
  add_noise(launcher, {0.75, 1 / 0.75});
  for (const char* fields : {R"({"pairs_budget_s": 0})", R"({"pairs": 10})"}) {
    const Job job = run(comparison("10", "10.01", fields));
    CHECK(job.result.value().measurements.at(0).launches.size() == 10);
    CHECK(status_of(job, "predict_ms") == GateStatus::unchecked);
  }
}

TEST_CASE_FIXTURE(TestLab, "the two times of a comparison agree with its ratio") {
  add_noise(launcher, {0.7});
  const Comparison one = predict_time_of(run(comparison("10", "11")));
  CHECK(one.ratio.value() == doctest::Approx(0.77).epsilon(0.001));
  CHECK(one.candidate / one.base == doctest::Approx(one.ratio.value()));
}

TEST_CASE_FIXTURE(TestLab, "outputs under 20 dB fail unless the weights changed") {
  const auto status_with = [this](WeightChange weights, double snr_db) {
    script_the_diff(launcher, weights, snr_db);
    return status_of(run(comparison("10", "10.01")), outputs_gate);
  };
  CHECK(status_with(WeightChange::same, 19.9) == GateStatus::failed);
  CHECK(status_with(WeightChange::recompressed, 19.9) == GateStatus::failed);
  CHECK(status_with(WeightChange::recompressed, 20) == GateStatus::passed);
  CHECK(status_with(WeightChange::changed, -3) == GateStatus::passed);
  CHECK(status_with(WeightChange::unknown, 19.9) == GateStatus::unchecked);
}

TEST_CASE_FIXTURE(TestLab, "outputs that could not be computed are unchecked, and the times stand") {
  launcher.fail(LaunchKind::accuracy, ErrorCode::worker_crashed);
  CHECK(text_of(gates_of(run(comparison("10", "10.01")))) == "outputs unchecked, predict_ms passed");
}

TEST_CASE_FIXTURE(TestLab, "placement fails for a fall of over ten points, and is unchecked without a diff") {
  JobRequest compare = request(model("10.01", "candidate.mlmodel"), R"({"kind": "compare"})");
  compare.base = BaseReference{.path = model("10", "base.mlmodel").path};
  const auto status_with = [&](double share) {
    launcher.on(LaunchKind::diff,
                [share](const auto& /*request*/, const auto& /*control*/, LaunchResult& result) {
                  result.diff.value().predicted.value().ane_percent = share;
                });
    return status_of(run(compare), placement_gate);
  };
  CHECK(status_with(90) == GateStatus::passed);
  CHECK(status_with(89.9) == GateStatus::failed);
  launcher.fail(LaunchKind::diff, ErrorCode::worker_crashed);
  CHECK(status_of(run(compare), placement_gate) == GateStatus::unchecked);
}

TEST_CASE_FIXTURE(TestLab, "a budget fails just past its limit, and what was not measured is unchecked") {
  CHECK(text_of(gates_of(run(request(R"({"max_predict_ms": 9.9, "max_cold_compile_ms": 100})")))) ==
        "max_predict_ms failed, max_cold_compile_ms passed");
  CHECK(text_of(
            gates_of(run(request(R"({"min_ane_percent": 0, "max_cold_compile_ms": 100, "cold": false})")))) ==
        "max_cold_compile_ms unchecked, min_ane_percent unchecked");
  CHECK(has(refusal(request(R"({"kind": "fallback", "min_ane_percent": 90})")), "checks no budget"));
}

TEST_CASE_FIXTURE(TestLab, "a comparison times one cold load for a budget") {
  CHECK(status_of(run(comparison("10", "10.01", R"({"max_cold_compile_ms": 99})")), "max_cold_compile_ms") ==
        GateStatus::failed);
  CHECK(launcher.requests(LaunchKind::cold).size() == 1);
}

TEST_CASE_FIXTURE(TestMac, "the least ANE share is held against Core ML's own plan") {
  const Job job = run(package(R"({"min_ane_percent": 100})"));
  CHECK(status_of(job, "min_ane_percent") == GateStatus::passed);
  CHECK(has(gates_of(job).at(0).detail, "With the setting cpu_and_neural_engine"));
}

TEST_SUITE_END();

}  // namespace
}  // namespace aneprof
