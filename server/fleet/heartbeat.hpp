#pragma once

#include <optional>
#include <thread>

#include "server/fleet/queue_news.hpp"
#include "server/store/jobs/machine_store.hpp"

namespace aneprof {

class ToolWatch;

// Does the periodic work of a daemon in a fleet: it renews the machine's lease, takes jobs back from machines
// whose leases ran out, and makes up for lost notifications.
class Heartbeat {
 public:
  Heartbeat(MachineStore& machines, const ToolWatch& tools, QueueNews& news, const Shutdown& shutdown);
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;
  ~Heartbeat() { stop(); }

  void start();
  // Marks the machine as stopped.
  void stop();

 private:
  void serve();
  void beat();

  MachineStore& machines_;
  const ToolWatch& tools_;
  // A daemon with no worker has no machine.
  std::optional<Registration> machine_;
  QueueNews& news_;
  const Shutdown& shutdown_;
  std::thread thread_;
};

}  // namespace aneprof
