#include "server/store/job_writer.hpp"

#include <doctest/doctest.h>

#include "core/system/files.hpp"
#include "server/store/job_reader.hpp"

namespace aneprof {
namespace {

struct Store {
  TemporaryDirectory directory{std::filesystem::temp_directory_path()};
  Database database{directory.path() / "test.db"};
  JobWriter writer{database, 10};
  JobReader reader{database};
  std::string id = writer.add({});

  Job claim() { return writer.claim_next().value(); }
};

TEST_CASE_FIXTURE(Store, "an attempt that was taken for dead cannot touch the job") {
  const Job stale = claim();
  writer.recover_interrupted();
  const Job current = claim();

  writer.record_progress(stale, {.stage = "load"});
  writer.finish(stale, {.state = JobState::failed});
  writer.put_back(stale);
  CHECK(reader.get(id).state == JobState::running);
  CHECK_FALSE(reader.get(id).progress);

  writer.finish(current, {.state = JobState::succeeded});
  CHECK(reader.get(id).state == JobState::succeeded);
}

TEST_CASE_FIXTURE(Store, "a cancel that was acknowledged outlives the daemon") {
  claim();
  writer.request_cancel(id);
  writer.recover_interrupted();
  CHECK(reader.get(id).state == JobState::canceled);
  CHECK_FALSE(writer.claim_next());
}

TEST_CASE_FIXTURE(Store, "a job that was put back is still ahead of later ones") {
  const Job running = claim();
  writer.add({});
  writer.put_back(running);
  CHECK(claim().id == id);
}

TEST_CASE_FIXTURE(Store, "a finish that fails part-way stores nothing") {
  const Series of_no_job{.points = {{.job = "unknown"}}};
  CHECK_THROWS_AS(
      writer.finish(claim(), {.state = JobState::succeeded, .result = JobResult(), .history = {of_no_job}}),
      Error);
  CHECK(reader.get(id).state == JobState::running);
  CHECK_FALSE(reader.get(id).result);
}

}  // namespace
}  // namespace aneprof
