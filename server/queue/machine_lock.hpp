#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "core/system/descriptor.hpp"

namespace aneprof {

// The right to measure, which every daemon on a machine takes in turn.
class MachineLock {
 public:
  // Throws if the file cannot be used, so that a daemon finds out as it starts.
  explicit MachineLock(std::filesystem::path path);

  // The lock lasts as long as this does.
  struct Hold {
    Descriptor file;
    Descriptor folder;
  };

  // Waits until the lock is free, or until `give_up` says so.
  std::optional<Hold> acquire(const std::function<bool()>& give_up) const;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::filesystem::path turnstile_path_;
};

}  // namespace aneprof
