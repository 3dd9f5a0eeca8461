#pragma once

#include "core/documents/history/job_outcome.hpp"
#include "core/fleet/traits.hpp"
#include "server/fleet/heartbeat.hpp"
#include "server/store/jobs/routing.hpp"

namespace aneprof {

// The machines that take this daemon's jobs. Whatever differs between one machine and a fleet is asked here.
class Lab {
 public:
  Lab(Machine own_machine, std::unique_ptr<MachineStore> machines)
      : own_machine_(std::move(own_machine)), machines_(std::move(machines)) {}
  Lab(const Lab&) = delete;
  Lab& operator=(const Lab&) = delete;
  virtual ~Lab() = default;

  const Machine& own_machine() const { return own_machine_; }
  // Call it only before other threads use the lab.
  void rename_own_machine(std::string name) { own_machine_.name = std::move(name); }
  MachineStore& machines() const { return *machines_; }

  // Call it once this machine has joined, if it takes jobs.
  virtual void start(Heartbeat& heartbeat) = 0;

  // `wanted` has the needs that the user asked for, and `implied_needs` follow from the job's model and
  // engine.
  virtual Routing routing_for(Routing wanted, const Traits& implied_needs) const = 0;
  // What a job must ask for to run on this very machine.
  virtual MachineChoice choice_of_own_machine() const = 0;
  virtual bool uses_the_local_network() const = 0;
  // Set if this daemon is not told when a running job reaches its next stage.
  virtual std::optional<std::chrono::milliseconds> stage_poll_interval() const = 0;

  // For an outcome that the store could not take. Returns what the outcome waits for, for the log.
  virtual std::string keep_undelivered(const KeptOutcome& outcome) const = 0;
  virtual void drop_undelivered() const = 0;

 private:
  Machine own_machine_;
  std::unique_ptr<MachineStore> machines_;
};

}  // namespace aneprof
