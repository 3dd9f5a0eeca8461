#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/documents/lab/fleet.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

// Identifies one run of a daemon, under its machine's name.
struct MachineSession {
  std::string name;
  std::string id;
};

// Says which earlier holders of its name a joining machine may replace.
struct Takeover {
  // The machine may replace the last daemon of its own data folder, even if that lease has not expired.
  bool of_itself = false;
  // The machine may replace the daemon of another data folder, if that daemon is not online.
  bool of_a_stranger = false;
};

struct Registration {
  FleetMachine machine;
  // The owner is the id of the daemon's data folder.
  std::string owner;
  std::string session;

  MachineSession machine_session() const { return {.name = machine.name, .id = session}; }
};

// Stores the machines of a fleet, and their leases.
class MachineStore {
 public:
  MachineStore(Database& database, double lease_s) : database_(database), lease_s_(lease_s) {}

  MachineStore(const MachineStore&) = delete;
  MachineStore& operator=(const MachineStore&) = delete;
  virtual ~MachineStore() = default;

  // Returns false if the name is taken. Requeues or ends any job that the name's last holder left running.
  bool join(const Registration& registration, Takeover takeover);
  // Stores the engines and tools that a machine has now. It leaves the running job alone.
  void update_offers(const Registration& registration);
  // Returns false if the machine was forgotten, or another daemon has taken its name.
  bool renew(const MachineSession& session);
  // While a machine is in trouble, the jobs whose home it is go to other machines.
  void set_trouble(const MachineSession& session, const std::optional<std::string>& trouble);
  // Records what keeps a healthy machine from starting its next job.
  void set_obstacle(const MachineSession& session, const std::optional<std::string>& obstacle);
  void leave(const MachineSession& session);
  // Marks every machine as stopped. An SQLite daemon that has no worker calls this.
  void note_that_none_is_online();

  // Requeues or ends the jobs of machines whose leases have expired, and returns the jobs' ids. Every daemon
  // calls this once in each interval, and one of them does the work.
  std::vector<std::string> sweep();
  double interval_s() const { return lease_s_ / 6; }

  // Returns the machines sorted by name.
  std::vector<FleetMachine> list() const;
  // Throws if the machine is online or unknown, or a queued job needs it. Its jobs and its history are kept.
  void forget(const std::string& name);

 private:
  virtual std::int64_t lease_us() const;
  // Returns whether the machine may take the name that it registers.
  virtual bool make_room_for(Connection& connection, const Registration& registration,
                             Takeover takeover) const;
  virtual Timestamp last_seen(const FleetMachine& /*machine*/, Timestamp stored) const { return stored; }

  Database& database_;
  double lease_s_;
};

// Serves a lab on SQLite. The machine that joins is the lab's only one and sends no heartbeats, so its lease
// never expires.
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
