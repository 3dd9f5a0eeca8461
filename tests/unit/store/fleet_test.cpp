#include <doctest/doctest.h>

#include <future>
#include <set>

#include "tests/unit/store/store_fixture.hpp"

namespace aneprof {
namespace {

struct TwoMacs : Store {
  Attempts first = join({.name = "first"});
  Attempts second = join({.name = "second"});

  std::string add(Affinity affinity) {
    return writer.add({.routing = {.affinity = affinity, .benchmark = "encoder"}});
  }
  void lose(const std::string& name) {
    run_sql("UPDATE machines SET lease_until = 1 WHERE name = '" + name + "'");
  }
  static bool run_one(Attempts& mac) {
    const std::optional<Job> job = mac.claim_next();
    return job && mac.finish(*job, {.state = JobState::succeeded});
  }
};

// SQLite has room for one machine.
TEST_SUITE("fleet" * doctest::skip(postgres_url() == nullptr)) {
  TEST_CASE_FIXTURE(TwoMacs, "a lost machine's job runs elsewhere, and its late result is dropped") {
    const std::string id = add(Affinity::none);
    const Job late = first.claim_next().value();
    CHECK(machines.sweep().empty());
    lose("first");
    run_sql("UPDATE sweeps SET swept_at = CLOCK() - 10000000");
    CHECK(machines.sweep() == std::vector{id});
    CHECK_FALSE(first.claim_next());
    CHECK(run_one(second));
    CHECK_FALSE(first.finish(late, {.state = JobState::failed}));
    CHECK(reader.get(id).state == JobState::succeeded);
    CHECK(reader.get(id).machine == "second");
  }

  TEST_CASE_FIXTURE(TwoMacs, "the time in which the database was away counts against no lease") {
    add(Affinity::none);
    const std::string of_the_dead = add(Affinity::none);
    first.claim_next();
    second.claim_next();
    run_sql("UPDATE sweeps SET swept_at = CLOCK() - 600000000");
    run_sql("UPDATE machines SET seen_at = CLOCK() - 605000000, lease_until = CLOCK() - 545000000");
    lose("second");
    CHECK(machines.sweep() == std::vector{of_the_dead});
    CHECK(machines.list().at(0).state == MachineStatus::busy);
  }

  TEST_CASE_FIXTURE(TwoMacs, "a series stays on its machine while that lives, and returns to it") {
    add(Affinity::strict);
    const Job running = first.claim_next().value();
    add(Affinity::strict);
    CHECK_FALSE(second.claim_next());
    first.finish(running, {});
    lose("first");
    CHECK(run_one(second));

    Attempts back = join({.name = "first"});
    add(Affinity::strict);
    CHECK_FALSE(second.claim_next());
    CHECK(run_one(back));
  }

  TEST_CASE_FIXTURE(TwoMacs, "a job that is no part of a named series leaves a home that is busy") {
    add(Affinity::loose);
    REQUIRE(run_one(first));
    add(Affinity::loose);
    add(Affinity::loose);
    run_sql("UPDATE jobs SET created_at = created_at + 600000000");
    CHECK_FALSE(second.claim_next());
    CHECK(first.claim_next());
    CHECK(second.claim_next());
  }

  TEST_CASE_FIXTURE(TwoMacs, "a name that is online is not given away") {
    const Registration stranger{.machine = {.name = "first"}, .owner = "another folder", .session = "new"};
    CHECK_FALSE(machines.join(stranger, {.of_itself = true, .of_a_stranger = true}));
    CHECK_THROWS_AS(machines.forget("first"), Error);
    lose("first");
    CHECK_FALSE(machines.join(stranger, {.of_itself = true}));
    CHECK(machines.join(stranger, {.of_a_stranger = true}));
  }

  TEST_CASE_FIXTURE(Store, "machines that claim at once share out the jobs, and a new series gets one home") {
    constexpr std::size_t jobs_of_each_kind = 100;
    for (std::size_t count = 0; count < jobs_of_each_kind; ++count) {
      writer.add({.routing = {.affinity = Affinity::strict, .benchmark = std::to_string(count / 10)}});
    }
    for (std::size_t count = 0; count < jobs_of_each_kind; ++count) {
      writer.add({});
    }
    std::vector<Attempts> macs;
    for (const char* name : {"a", "b", "c", "d", "e", "f"}) {
      macs.push_back(join({.name = name}));
    }
    std::vector<std::future<std::size_t>> counts;
    counts.reserve(macs.size());
    for (Attempts& mac : macs) {
      counts.push_back(std::async(std::launch::async, [&mac] {
        std::size_t count = 0;
        while (mac.has_jobs_to_start()) {
          count += TwoMacs::run_one(mac) ? 1 : 0;
        }
        return count;
      }));
    }
    std::size_t total = 0;
    for (std::future<std::size_t>& count : counts) {
      total += count.get();
    }
    CHECK(total == 2 * jobs_of_each_kind);
    database->read([](Connection& connection) {
      CHECK(connection.query("SELECT DISTINCT affinity_key, machine FROM jobs WHERE affinity_key IS NOT NULL")
                .size() == 10);
    });
  }
}

}  // namespace
}  // namespace aneprof
