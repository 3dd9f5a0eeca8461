#include <doctest/doctest.h>

#include "server/store/history/history_store.hpp"
#include "tests/unit/store/store_fixture.hpp"

namespace aneprof {
namespace {

TEST_SUITE_BEGIN("store");

struct OneJob : Store {
  Attempts mac = join({.name = "mac"});
  std::string id = writer.add({});

  Job claim() { return mac.claim_next().value(); }
};

TEST_CASE_FIXTURE(OneJob, "an attempt that was taken for dead cannot touch the job") {
  const Job stale = claim();
  mac.recover_interrupted();
  const Job current = claim();

  mac.record_progress(stale, {.stage = "load"});
  CHECK_FALSE(mac.finish(stale, {.state = JobState::failed}));
  CHECK_FALSE(mac.is_still_wanted(stale));
  CHECK(reader.get(id).state == JobState::running);
  CHECK_FALSE(reader.get(id).progress);

  CHECK(mac.finish(current, {.state = JobState::succeeded}));
  CHECK(reader.get(id).state == JobState::succeeded);
}

TEST_CASE_FIXTURE(OneJob, "a cancel that was acknowledged outlives the daemon") {
  claim();
  writer.request_cancel(id);
  Attempts restarted = join({.name = "mac"});
  CHECK(reader.get(id).state == JobState::canceled);
  CHECK_FALSE(restarted.claim_next());
}

TEST_CASE_FIXTURE(OneJob, "a daemon that was replaced can neither claim nor put back") {
  Attempts successor = join({.name = "mac"});
  CHECK_FALSE(mac.claim_next());
  REQUIRE(successor.claim_next());
  mac.put_back();
  CHECK(reader.get(id).state == JobState::running);
}

TEST_CASE_FIXTURE(OneJob, "a job that was put back is still ahead of later ones") {
  claim();
  writer.add({});
  mac.put_back();
  CHECK_FALSE(reader.get(id).machine);
  CHECK(claim().id == id);
}

TEST_CASE_FIXTURE(OneJob, "a finish that fails part-way stores nothing") {
  const Series of_no_job{.points = {{.job = "unknown"}}};
  CHECK_THROWS_AS(
      mac.finish(claim(), {.state = JobState::succeeded, .result = JobResult(), .history = {of_no_job}}),
      Error);
  CHECK(reader.get(id).state == JobState::running);
  CHECK_FALSE(reader.get(id).result);
}

TEST_CASE_FIXTURE(OneJob, "a paused queue gives no job") {
  writer.set_queue_state(QueueState::paused);
  CHECK_FALSE(mac.has_jobs_to_start());
  CHECK_FALSE(mac.claim_next());
  writer.set_queue_state(QueueState::open);
  CHECK(mac.has_jobs_to_start());
}

TEST_CASE_FIXTURE(OneJob, "text and numbers come back as they were stored") {
  const std::string name("a\0b\x01\x30'?\\ $1 \xc3\xa9", 14);
  const Series series{.benchmark = name, .points = {{.job = id, .value = 0.1 + 0.2, .low = 5e-324}}};
  mac.finish(claim(), {.state = JobState::succeeded, .history = {series}});
  const Series stored =
      HistoryPage(*database, {.benchmark = name, .max_points = 1}, [](std::int64_t) {}).next().value();
  CHECK(stored.benchmark == name);
  CHECK(stored.points.at(0).value == 0.1 + 0.2);
  CHECK(stored.points.at(0).low == 5e-324);
}

TEST_CASE_FIXTURE(Store, "a job is passed over by a machine that lacks what it needs") {
  Attempts mac = join({.name = "mac", .chip = "Apple M4 Pro", .os_version = "15.2.1", .labels = {"quiet"}});
  const auto is_taken = [&](const MachineChoice& choice) {
    const std::string id = writer.add({.routing = {.needs = needs_of(choice)}});
    CHECK(reader.get(id).waiting_for.has_value() != mac.has_jobs_to_start());
    const std::optional<Job> job = mac.claim_next();
    if (job) mac.finish(*job, {});
    return job && job->id == id;
  };
  for (const char* chip : {"m1", "Apple M4", "m4 max", "m"}) {
    CHECK_FALSE(is_taken({.chip = chip}));
  }
  for (const char* chip : {"m4", "M4 Pro", "Apple M4 Pro"}) {
    CHECK(is_taken({.chip = chip}));
  }
  CHECK_FALSE(is_taken({.os_version = "1"}));
  CHECK_FALSE(is_taken({.os_version = "15.2", .labels = std::vector<std::string>{"quiet", "fanless"}}));
  CHECK(is_taken({.os_version = "15.2", .labels = std::vector<std::string>{"quiet"}, .machine = "mac"}));
}

TEST_SUITE_END();

}  // namespace
}  // namespace aneprof
