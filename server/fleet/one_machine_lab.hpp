#pragma once

#include "core/documents/history/job_outcome.hpp"
#include "core/fleet/traits.hpp"
#include "server/fleet/heartbeat.hpp"
#include "server/fleet/lab.hpp"
#include "server/store/jobs/routing.hpp"

namespace aneprof {

// In this lab, a single daemon runs on SQLite.
class OneMachineLab final : public Lab {
 public:
  OneMachineLab(Machine machine, Database& database, bool has_worker)
      : Lab(std::move(machine), std::make_unique<SingleMachineStore>(database)), has_worker_(has_worker) {}

  void start(Heartbeat& heartbeat) override;

  // A job that this machine can no longer run must fail, since there is no other machine to wait for.
  Routing routing_for(Routing wanted, const Traits& /*implied_needs*/) const override {
    return {.needs = std::move(wanted.needs)};
  }
  MachineChoice choice_of_own_machine() const override { return {}; }
  bool uses_the_local_network() const override { return false; }
  std::optional<std::chrono::milliseconds> stage_poll_interval() const override { return std::nullopt; }

  // SQLite refuses an outcome only when the disk is full, and then a file could not hold it either.
  std::string keep_undelivered(const KeptOutcome& /*outcome*/) const override { return "room on the disk"; }
  void drop_undelivered() const override {}

 private:
  bool has_worker_;
};

}  // namespace aneprof
