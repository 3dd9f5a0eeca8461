#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/documents/lab/fleet.hpp"
#include "server/store/sql/database.hpp"

namespace aneprof {

// One run of a daemon, as the machine of that name.
struct Seat {
  std::string name;
  std::string session;
};

// Which earlier holders of its name a machine may take the place of.
struct Succession {
  // Its own data folder's last daemon, though its lease has not run out.
  bool of_itself = false;
  // Another data folder's, if it is not online.
  bool of_a_stranger = false;
};

struct Applicant {
  FleetMachine machine;
  // Its data folder's id.
  std::string owner;
  std::string session;

  Seat seat() const { return {.name = machine.name, .session = session}; }
};

// The machines of a fleet, and their leases. With SQLite there is one, whose lease has no end.
class MachineStore {
 public:
  MachineStore(Database& database, double lease_s) : database_(database), lease_s_(lease_s) {}

  bool is_fleet() const { return database_.is_shared(); }

  // Returns false if the name is taken. It settles the job that the last holder of the name left running.
  bool join(const Applicant& applicant, Succession succession);
  // Returns false if the machine was forgotten, or another has its name.
  bool renew(const Seat& seat);
  // A machine in trouble is no home.
  void set_trouble(const Seat& seat, const std::optional<std::string>& trouble);
  // What keeps a sound machine from starting its next job.
  void set_obstacle(const Seat& seat, const std::optional<std::string>& obstacle);
  void leave(const Seat& seat);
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
  std::int64_t lease_us() const;

  Database& database_;
  double lease_s_;
};

}  // namespace aneprof
