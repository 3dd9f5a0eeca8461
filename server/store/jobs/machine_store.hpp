#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/documents/lab/fleet.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

// One run of a daemon, as the machine of that name.
struct MachineSession {
  std::string name;
  std::string id;
};

// Which earlier holders of its name a machine may take the place of.
struct Takeover {
  // Its own data folder's last daemon, though its lease has not run out.
  bool of_itself = false;
  // Another data folder's, if it is not online.
  bool of_a_stranger = false;
};

struct Registration {
  FleetMachine machine;
  // Its data folder's id.
  std::string owner;
  std::string session;

  MachineSession machine_session() const { return {.name = machine.name, .id = session}; }
};

// The machines of a fleet, and their leases.
class MachineStore {
 public:
  MachineStore(Database& database, double lease_s) : database_(database), lease_s_(lease_s) {}

  MachineStore(const MachineStore&) = delete;
  MachineStore& operator=(const MachineStore&) = delete;
  virtual ~MachineStore() = default;

  // Returns false if the name is taken. It settles the job that the last holder of the name left running.
  bool join(const Registration& registration, Takeover takeover);
  // Returns false if the machine was forgotten, or another has its name.
  bool renew(const MachineSession& session);
  // While a machine is in trouble, the jobs whose home it is go to other machines.
  void set_trouble(const MachineSession& session, const std::optional<std::string>& trouble);
  // What keeps a sound machine from starting its next job.
  void set_obstacle(const MachineSession& session, const std::optional<std::string>& obstacle);
  void leave(const MachineSession& session);
  // For an SQLite daemon that has no worker.
  void note_that_none_is_online();

  // Settles the jobs of machines whose leases have run out, and returns their ids. Every daemon calls it once
  // in each interval, and one of them does the work.
  std::vector<std::string> sweep();
  double interval_s() const { return lease_s_ / 6; }

  // By name.
  std::vector<FleetMachine> list() const;
  // Throws if it is online or unknown, or a queued job needs it. Its jobs and its history stay.
  void forget(const std::string& name);

 private:
  virtual std::int64_t lease_us() const;
  // Returns whether the machine may have its name.
  virtual bool make_room_for(Connection& connection, const Registration& registration,
                             Takeover takeover) const;
  virtual Timestamp last_seen(const FleetMachine& /*machine*/, Timestamp stored) const { return stored; }

  Database& database_;
  double lease_s_;
};

// For a lab on SQLite. Whichever machine joins is its only one, and sends no heartbeats, so its lease has no
// end.
class SingleMachineStore final : public MachineStore {
 public:
  explicit SingleMachineStore(Database& database) : MachineStore(database, 0) {}

 private:
  std::int64_t lease_us() const override { return INT64_MAX / 2; }
  bool make_room_for(Connection& connection, const Registration& registration,
                     Takeover takeover) const override;
  Timestamp last_seen(const FleetMachine& machine, Timestamp stored) const override {
    return machine.is_online() ? Timestamp::now() : stored;
  }
};

}  // namespace aneprof
