#pragma once

#include <filesystem>
#include <optional>

#include "core/values/timestamp.hpp"

namespace aneprof {

// Killing a worker does not stop the system's compiler, which can then disturb timings for many minutes. This
// class keeps the time of the latest load that was cut off, in a file that every daemon on the machine
// shares. The caller holds the machine's lock.
class AbandonedLoads {
 public:
  explicit AbandonedLoads(std::filesystem::path file) : file_(std::move(file)) {}

  // Returns null if no load was cut off recently enough to matter.
  std::optional<Timestamp> latest() const;
  void set_latest(std::optional<Timestamp> time) const;

 private:
  std::filesystem::path file_;
};

}  // namespace aneprof
