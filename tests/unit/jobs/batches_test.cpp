#include <doctest/doctest.h>

#include "server/queue/batch_admission.hpp"
#include "tests/unit/jobs/test_lab.hpp"

namespace aneprof {
namespace {

TEST_SUITE_BEGIN("jobs");

struct RecordedLab : TestLab {
  RecordedLab() { run(BatchRequest{.jobs = {request()}, .context = {.branch = "main", .commit = "c1"}}); }

  Batch on_a_branch(const JobRequest& job, std::vector<std::string> base_commits = {"c1"}) {
    return run(BatchRequest{.jobs = {job},
                            .context = {.branch = "topic", .commit = "c9"},
                            .base_commits = std::move(base_commits)});
  }
};

TEST_CASE_FIXTURE(RecordedLab, "a changed model is compared with its base") {
  const Batch batch = on_a_branch(request(model("12")));
  CHECK(batch.entries.at(0).action == EntryAction::compared);
  CHECK(text_of(batch.gates) == "predict_ms failed, base passed, outputs passed, interface passed");
  CHECK(batch.verdict == Verdict::regressed);
}

TEST_CASE_FIXTURE(RecordedLab, "a model that was only converted again is skipped") {
  const Batch batch = on_a_branch(request(model("10 converted again")));
  CHECK(batch.entries.at(0).action == EntryAction::unchanged);
  CHECK(batch.jobs.empty());
  CHECK(batch.passed);
}

TEST_CASE_FIXTURE(RecordedLab, "the nearest commit that has a record gives the base") {
  CHECK(on_a_branch(request(), {"c3", "c2", "c1"}).entries.at(0).commits_before_merge_base == 2);
}

TEST_CASE_FIXTURE(RecordedLab, "a missing base is unchecked, and the trial does not become one") {
  CHECK(text_of(on_a_branch(request(model("12")), {"c2"}).gates) == "base unchecked");
  CHECK(records.records_at("default", "c9").empty());
}

TEST_CASE_FIXTURE(RecordedLab, "the first record of a commit stands, unless it is replaced") {
  BatchRequest again{.jobs = {request(model("12"))}, .context = {.branch = "main", .commit = "c1"}};
  CHECK(text_of(run(again).gates) == "record unchecked");
  again.replace = true;
  CHECK(run(again).passed);
  CHECK(on_a_branch(request(model("12"))).entries.at(0).action == EntryAction::unchanged);
}

TEST_CASE_FIXTURE(RecordedLab, "asking for outputs does not turn the comparison off") {
  const Job job = on_a_branch(request(model("12"), R"({"save_outputs": true})")).jobs.at(0);
  CHECK(job.kind == JobKind::compare);
  CHECK(job.result.value().measurements.at(0).outputs.at(0).blob);
}

TEST_CASE_FIXTURE(TestLab, "a job that is refused leaves the others to run, and its batch unchecked") {
  const Batch batch = run(BatchRequest{.jobs = {request(R"({"engine": "coreml"})"), request()}});
  CHECK(batch.entries.at(0).action == EntryAction::refused);
  CHECK(batch.jobs.at(0).state == JobState::succeeded);
  CHECK(text_of(batch.gates) == "measured unchecked");
}

TEST_CASE_FIXTURE(TestLab, "the comparisons of a batch are judged as one family") {
  const NewBatch batch =
      admit_batch({.jobs = {comparison("10", "11"), comparison("10", "11"), request()}}, admission);
  CHECK(batch.jobs.at(0).request.family_size == 2);
  CHECK_FALSE(batch.jobs.at(2).request.family_size);
}

TEST_SUITE_END();

}  // namespace
}  // namespace aneprof
