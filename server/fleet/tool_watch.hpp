#pragma once

#include <mutex>
#include <optional>

#include "server/fleet/lab.hpp"
#include "server/launch/inspector.hpp"

namespace aneprof {

// Keeps what this machine offers current while its account installs and removes tools. It has no timer, so
// that an idle daemon never wakes: whoever is about to rely on the offers asks it to look.
class ToolWatch {
 public:
  // `tools` were listed before the lab's own machine was probed.
  ToolWatch(Lab& lab, Inspector& inspector, std::vector<ToolInfo> tools)
      : lab_(lab), inspector_(inspector), tools_(std::move(tools)) {}

  // If a tool has changed, this probes the engines again and stores the new offers.
  void notice_changes();
  std::vector<ToolInfo> tools() const;

  // Call this once the machine has joined the lab. A daemon with no worker never joins.
  void keep_current(Registration registration);
  std::optional<Registration> registration() const;

 private:
  Lab& lab_;
  Inspector& inspector_;
  // Only a thread that has seen a change takes this mutex, so others never wait for the probe.
  std::mutex updating_;
  mutable std::mutex mutex_;
  std::vector<ToolInfo> tools_;
  std::optional<Registration> registration_;
};

}  // namespace aneprof
