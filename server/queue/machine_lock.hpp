#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "core/system/descriptor.hpp"

namespace aneprof {

// Grants the right to measure, which the daemons on a machine take in turn.
class MachineLock {
 public:
  // Throws if the file cannot be used, so that a daemon finds out as it starts.
  explicit MachineLock(std::filesystem::path path);

  // The lock is held until this object is destroyed.
  struct Hold {
    Descriptor file;
    Descriptor folder;
  };

  // Waits for the lock and takes it. Returns null if `give_up` returns true first.
  std::optional<Hold> acquire(const std::function<bool()>& give_up) const;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::filesystem::path turnstile_path_;
};

}  // namespace aneprof
