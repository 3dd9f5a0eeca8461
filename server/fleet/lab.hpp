#pragma once

#include <mutex>

#include "core/documents/history/job_outcome.hpp"
#include "core/fleet/traits.hpp"
#include "server/fleet/heartbeat.hpp"
#include "server/store/jobs/routing.hpp"

namespace aneprof {

// A lab is the set of machines that take this daemon's jobs. This interface hides whatever differs between
// one machine and a fleet.
class Lab {
 public:
  Lab(Machine own_machine, std::unique_ptr<MachineStore> machines)
      : own_machine_(std::move(own_machine)), machines_(std::move(machines)) {}
  Lab(const Lab&) = delete;
  Lab& operator=(const Lab&) = delete;
  virtual ~Lab() = default;

  Machine own_machine() const {
    const std::scoped_lock lock(mutex_);
    return own_machine_;
  }
  void replace_own_engines(std::vector<EngineInfo> engines) {
    const std::scoped_lock lock(mutex_);
    own_machine_.engines = std::move(engines);
  }
  // Call this only before other threads use the lab.
  void rename_own_machine(std::string name) { own_machine_.name = std::move(name); }
  MachineStore& machines() const { return *machines_; }

  // If this machine takes jobs, call this after it has joined the lab.
  virtual void start(Heartbeat& heartbeat) = 0;

  // `wanted` has the needs that the user asked for, and `implied_needs` follow from the job's model and
  // engine.
  virtual Routing routing_for(Routing wanted, const Traits& implied_needs) const = 0;
  // Returns what a job must ask for to run on this machine.
  virtual MachineChoice choice_of_own_machine() const = 0;
  virtual bool uses_the_local_network() const = 0;
  // Returns how often to poll a running job's stage, or null if this daemon is notified of each stage.
  virtual std::optional<std::chrono::milliseconds> stage_poll_interval() const = 0;

  // Keeps an outcome that the store could not take. Returns what the outcome waits for, as words for the log.
  virtual std::string keep_undelivered(const KeptOutcome& outcome) const = 0;
  virtual void drop_undelivered() const = 0;

 private:
  mutable std::mutex mutex_;
  Machine own_machine_;
  std::unique_ptr<MachineStore> machines_;
};

}  // namespace aneprof
