#pragma once

#include "core/documents/history/job_outcome.hpp"
#include "core/fleet/traits.hpp"
#include "server/fleet/heartbeat.hpp"
#include "server/fleet/lab.hpp"
#include "server/store/jobs/routing.hpp"

namespace aneprof {

// In this lab, several daemons share a queue in PostgreSQL.
class FleetLab final : public Lab {
 public:
  struct Membership {
    bool has_worker = true;
    double lease_s = 0;
    std::filesystem::path kept_outcome_file;
  };

  FleetLab(Machine machine, Database& database, Membership membership)
      : Lab(std::move(machine), std::make_unique<MachineStore>(database, membership.lease_s)),
        membership_(std::move(membership)) {}

  void start(Heartbeat& heartbeat) override;

  Routing routing_for(Routing wanted, const Traits& implied_needs) const override;
  MachineChoice choice_of_own_machine() const override;
  bool uses_the_local_network() const override { return true; }
  // Stages are polled, because a notification would wake every Mac of the fleet for at most one listener.
  std::optional<std::chrono::milliseconds> stage_poll_interval() const override {
    return std::chrono::milliseconds(250);
  }

  std::string keep_undelivered(const KeptOutcome& outcome) const override;
  void drop_undelivered() const override { std::filesystem::remove(membership_.kept_outcome_file); }

 private:
  Membership membership_;
};

// Stores the outcome that the previous daemon could not, unless its job has since gone to another machine.
void deliver_kept_outcome(Database& database, const std::filesystem::path& file);

}  // namespace aneprof
