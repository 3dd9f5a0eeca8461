#include <doctest/doctest.h>

#include "core/documents/history/series_points.hpp"
#include "core/gates/job_gates.hpp"
#include "tests/unit/jobs/test_lab.hpp"

namespace aneprof {
namespace {

TEST_SUITE_BEGIN("jobs");

const Measurement& measurement_of(const Job& job, std::size_t place = 0) {
  return job.result.value().measurements.at(place);
}

std::string gates_text_of(const Job& job) {
  return text_of(gates_of(job));
}

bool is_on_the_cpu(const LaunchRequest& request) {
  return request.compute_units == ComputeUnits::cpu_only;
}

TEST_CASE_FIXTURE(TestLab, "a profile loads cold, then warm, and asks for the plan last") {
  const Job job = run(request());
  CHECK(launcher.kinds() == "cold warm warm warm plan");
  CHECK(measurement_of(job).cold_compile_ms == 100);
  CHECK(measurement_of(job).predict.value().median_ms == doctest::Approx(10).epsilon(0.001));
  CHECK(progress.at(2).launch_number == 2);
  CHECK(progress.at(2).launch_count == 3);
}

TEST_CASE_FIXTURE(TestLab, "without a cold load, an untimed one fills the cache") {
  const Job job = run(request(R"({"cold": false, "launches": 1})"));
  CHECK(launcher.kinds() == "prime warm plan");
  CHECK(measurement_of(job).unmeasured.contains("cold_compile_ms"));
  CHECK(has(job.result.value().reproduce.value(), "--launches=1"));
  CHECK(has(job.result.value().reproduce.value(), "--no-cold"));
}

TEST_CASE_FIXTURE(TestLab, "a profile adds a point for each metric, and the doctor adds none") {
  const auto points = [this] {
    std::size_t count = 0;
    database.read([&](Connection& connection) { count = connection.query("SELECT 1 FROM points").size(); });
    return count;
  };
  CHECK(run(request(R"({"kind": "doctor"})")).result.value().diagnosis);
  CHECK(points() == 0);
  const Job job = run(request());
  CHECK(points() == metrics_of(measurement_of(job), job.result.value()).size());
  CHECK(points() > 0);
}

TEST_CASE_FIXTURE(TestLab,
                  "a setting that the engine lacks is skipped, and fails the job if it is the only one") {
  CHECK(measurement_of(run(request(R"({"compute_units": ["all", "cpu_only"]})"))).status ==
        MeasurementStatus::skipped);
  CHECK(run(request(R"({"compute_units": ["all"]})")).error.value().is(ErrorCode::compute_units_unavailable));
}

TEST_CASE_FIXTURE(TestMac, "a worker killed mid-load fails one setting and keeps the others") {
  launcher.fail(LaunchKind::cold, ErrorCode::worker_crashed, is_on_the_cpu);
  const Job job = run(package());
  CHECK(job.state == JobState::succeeded);
  CHECK(measurement_of(job, 0).error.value().launch == "cold");
  CHECK(measurement_of(job, 1).status == MeasurementStatus::ok);
}

TEST_CASE_FIXTURE(TestLab, "a plan that fails leaves the times standing") {
  launcher.fail(LaunchKind::plan, ErrorCode::launch_timeout);
  const Job job = run(request());
  CHECK(measurement_of(job).predict);
  CHECK(has_warning(measurement_of(job), WarningCode::plan_failed));
}

TEST_CASE_FIXTURE(TestMac, "a cancel ends the job before its next launch, and skips its other settings") {
  launcher.on(LaunchKind::cold, [this](const auto& /*request*/, const auto& /*control*/, auto& /*result*/) {
    is_canceled = true;
  });
  const Job job = run(package());
  CHECK(job.state == JobState::canceled);
  CHECK(launcher.kinds() == "compile cold");
  CHECK(measurement_of(job, 1).status == MeasurementStatus::skipped);
}

TEST_CASE_FIXTURE(TestLab, "only the first warm launch saves outputs") {
  const Job job = run(request(R"({"save_outputs": true})"));
  CHECK(blobs.find(measurement_of(job).outputs.at(0).blob.value()));
  CHECK_FALSE(launcher.requests(LaunchKind::warm).at(1).outputs_directory);
}

TEST_CASE_FIXTURE(TestMac, "accuracy has one reference for all settings, and a gate that can fail") {
  CHECK(gates_text_of(run(package(R"({"min_snr_db": 61})"))) == "accuracy failed");
  CHECK(launcher.requests(LaunchKind::reference).size() == 1);
  CHECK(launcher.requests(LaunchKind::accuracy).size() == 2);
  CHECK(gates_text_of(run(package(R"({"min_snr_db": 60})"))) == "accuracy passed");
}

TEST_CASE_FIXTURE(TestMac, "accuracy is unchecked if its reference fails") {
  launcher.fail(LaunchKind::reference, ErrorCode::unsupported_ops);
  CHECK(gates_text_of(run(package(R"({"min_snr_db": 10})"))) == "accuracy unchecked");
}

TEST_CASE_FIXTURE(TestMac, "Core ML compiles once, and each cold load gets a new path") {
  const Job job = run(package());
  CHECK(launcher.requests(LaunchKind::compile).size() == 1);
  CHECK(launcher.requests(LaunchKind::cold).at(0).model_path !=
        launcher.requests(LaunchKind::cold).at(1).model_path);
  CHECK(measurement_of(job).cold.value().method == "new_path");
  CHECK(measurement_of(job).test_double);
}

TEST_CASE_FIXTURE(TestMac, "a compiled model is kept for the next job, unless a launch of it failed") {
  const JobRequest warm = package(R"({"cold": false, "launches": 1})");
  run(warm);
  launcher.fail(LaunchKind::warm, ErrorCode::predict_failed);
  run(warm);
  CHECK(launcher.requests(LaunchKind::compile).size() == 1);
  run(warm);
  CHECK(launcher.requests(LaunchKind::compile).size() == 2);
}

TEST_CASE_FIXTURE(TestMac, "a failed compile for the Neural Engine withdraws the placement") {
  launcher.on(LaunchKind::cold, [](const auto& /*request*/, const LaunchControl& control, auto& /*result*/) {
    control.on_end({.signs = {{control.console_signs.at(0), ""}}});
  });
  const Job job = run(package());
  CHECK(measurement_of(job, 0).placement);
  CHECK_FALSE(measurement_of(job, 1).placement);
  CHECK(has_warning(measurement_of(job, 1), WarningCode::ane_compile_failed));
}

TEST_CASE_FIXTURE(TestMac, "a load that timed out makes the next job's times suspect") {
  launcher.fail(LaunchKind::cold, ErrorCode::launch_timeout);
  run(package());
  CHECK(has_warning(measurement_of(run(request())), WarningCode::suspect_timing));
}

TEST_CASE_FIXTURE(TestMac, "a measured fallback times nothing, and explains the plan with its details") {
  const Job job = run(package(R"({"kind": "fallback"})"));
  CHECK(launcher.kinds() == "compile plan details");
  CHECK(job.result.value().fallback.value().source == FallbackSource::measured);
  CHECK(launcher.requests(LaunchKind::fallback).at(0).measured.value().at(0).detail);
}

TEST_CASE_FIXTURE(TestMac, "a fallback without a plan fails, and has no answer") {
  launcher.on(LaunchKind::plan, [](const auto& /*request*/, const auto& /*control*/, LaunchResult& result) {
    result.operations.clear();
  });
  const Job job = run(package(R"({"kind": "fallback"})"));
  CHECK(has(job.error.value().detail, "--predict"));
  CHECK_FALSE(has_answer(job));
}

TEST_CASE_FIXTURE(TestLab, "the doctor loads cold twice, whatever its request says") {
  const Job job = run(request(R"({"kind": "doctor", "cold": false, "launches": 2})"));
  CHECK(launcher.kinds() == "cold warm warm plan cold warm plan");
  CHECK(has(text_of(job.warnings.value()), "The doctor always loads cold."));
}

TEST_CASE_FIXTURE(TestLab, "a slower candidate fails its gate, after fresh pairs have confirmed it") {
  const Job job = run(comparison("10", "12", R"({"pairs": 10})"));
  CHECK(gates_text_of(job) == "predict_ms failed, outputs passed");
  CHECK(job.result.value().comparisons.value().at(0).confirmation.value().confirmed);
  CHECK(launcher.requests(LaunchKind::turns).size() == 40);
  CHECK(measurement_of(job).launches.size() == 10);
}

TEST_CASE_FIXTURE(TestLab, "an equal candidate is unchanged, and a quicker one improved") {
  CHECK(run(comparison("10", "10.01")).result.value().comparison.value().verdict == Verdict::unchanged);
  CHECK(run(comparison("10", "8")).result.value().comparison.value().verdict == Verdict::improved);
}

TEST_CASE_FIXTURE(TestLab, "a change under its floor, or one that is accepted, passes") {
  CHECK(gates_text_of(run(comparison("10", "12", R"({"floors": {"predict_ms": {"percent": 30}}})"))) ==
        "predict_ms passed, outputs passed");
  CHECK(gates_of(run(comparison("10", "12", R"({"accept": ["predict_ms"]})"))).at(0).accepted_by ==
        "request");
}

TEST_CASE_FIXTURE(TestLab, "a regression that cannot be measured again is unchecked") {
  launcher.fail(LaunchKind::turns, ErrorCode::worker_crashed,
                [this](const auto& /*request*/) { return launcher.requests(LaunchKind::turns).size() > 6; });
  CHECK(gates_text_of(run(comparison("10", "12"))) == "predict_ms unchecked, outputs passed");
}

TEST_CASE_FIXTURE(TestLab, "the two sides take turns, and each leads equally often") {
  run(comparison("10", "10.01", R"({"pairs": 2})"));
  const std::vector<std::string>& turns = launcher.turns();
  REQUIRE(turns.size() == 40);
  int leads_of_the_base = 0;
  for (std::size_t block = 0; block < turns.size(); block += 2) {
    CHECK(turns[block] != turns[block + 1]);
    leads_of_the_base += turns[block] == "base" ? 1 : 0;
  }
  CHECK(leads_of_the_base == 10);
}

TEST_CASE_FIXTURE(TestLab, "models that do not fit in memory together run one after the other") {
  launcher.on(LaunchKind::prime, [](const auto& /*request*/, const auto& /*control*/, LaunchResult& result) {
    result.record.value().peak_memory_bytes = 600;
    result.record.value().machine_state.available_memory_bytes = 1000;
  });
  CHECK(run(comparison("10", "10.01")).result.value().comparison.value().method ==
        ComparisonMethod::sequential);
  CHECK(launcher.turns().empty());
}

TEST_CASE_FIXTURE(TestLab, "a comparison's failure says whose it was") {
  launcher.fail(LaunchKind::turns, ErrorCode::predict_failed,
                [](const LaunchRequest& one) { return one.model.name == "base"; });
  CHECK(run(comparison("10", "11")).error.value().detail.starts_with("The base failed."));
}

TEST_CASE_FIXTURE(TestLab, "a gate or a setting that cannot be measured is unchecked") {
  CHECK(gates_text_of(run(comparison("10", "10.01", R"({"gates": ["ane_percent"]})"))) ==
        "ane_percent unchecked");
  CHECK(gates_text_of(run(comparison("10", "10.01", R"({"compute_units": ["cpu_only", "all"]})"))) ==
        "predict_ms unchecked, outputs unchecked");
}

TEST_CASE_FIXTURE(TestLab, "outputs that disagree are pointed out") {
  launcher.on(LaunchKind::accuracy, [](const auto& /*request*/, const auto& /*control*/,
                                       LaunchResult& result) { result.accuracy.at(0).snr_db = 3; });
  CHECK_FALSE(run(comparison("10", "10.01", R"({"accuracy": true})"))
                  .result.value()
                  .comparison.value()
                  .agreement.value()
                  .at(0)
                  .agree);
}

// A row of the table that lacks its reader, or reads another metric's field, fails here.
TEST_CASE("each metric reads back what was stored for it, and no other does") {
  for (const Metric metric : every<Metric>()) {
    Measurement measurement;
    JobResult result{.imported = ImportRecord()};
    definition_of(metric).store(7, measurement, result.imported.value());
    CHECK(metrics_of(measurement, result) == std::map<Metric, double>{{metric, 7}});
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace aneprof
