#include "server/fleet/fleet_lab.hpp"

#include <spdlog/spdlog.h>

#include "core/json/json_text.hpp"
#include "core/system/files.hpp"
#include "server/store/jobs/attempts.hpp"

namespace aneprof {
namespace {

void keep_outcome(const KeptOutcome& kept, const std::filesystem::path& file) try {
  const std::filesystem::path unfinished = file.native() + ".part";
  write_file(unfinished, to_json_text(kept));
  move_into_place(unfinished, file);
} catch (const std::exception& exception) {
  spdlog::warn("The result of job {} is only in memory: {:?}", kept.job.id, exception.what());
}

}  // namespace

void FleetLab::start(Heartbeat& heartbeat) {
  if (membership_.has_worker) spdlog::info("Joined the fleet in PostgreSQL as {:?}", own_machine().name);
  heartbeat.start();
}

Routing FleetLab::routing_for(Routing wanted, const Traits& implied_needs) const {
  wanted.needs.insert(implied_needs.begin(), implied_needs.end());
  return wanted;
}

MachineChoice FleetLab::choice_of_own_machine() const {
  return membership_.has_worker ? MachineChoice{.machine = own_machine().name} : MachineChoice();
}

std::string FleetLab::keep_undelivered(const KeptOutcome& outcome) const {
  keep_outcome(outcome, membership_.kept_outcome_file);
  return "the database";
}

void deliver_kept_outcome(Database& database, const std::filesystem::path& file) {
  if (!std::filesystem::exists(file)) return;
  const auto kept = from_json_text<KeptOutcome>(read_file(file));
  if (Attempts(database, {.name = kept.job.machine.value()}).finish(kept.job, kept.outcome))
    spdlog::info("Job {} {}, and its result is now stored", kept.job.id, name_of(kept.outcome.state));
  std::filesystem::remove(file);
}

}  // namespace aneprof
