#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "core/values/digest.hpp"
#include "core/values/timestamp.hpp"

namespace aneprof {

// Knows which stored files still have their digests. A file is hashed at its first use after the daemon
// starts, whenever the file system shows that it was touched, and once a day for damage that leaves no such
// sign.
class FileChecks {
 public:
  // False if it is damaged or absent. `pause` is called between the pieces of any hashing.
  bool is_sound(const Digest& digest, const std::filesystem::path& path, const std::function<void()>& pause);
  // For a file that has just been hashed.
  void note_sound(const Digest& digest, const std::filesystem::path& path);
  void forget(const Digest& digest);
  // Linking to a file changes its status time, so that time is not held against it while the handle lives.
  std::shared_ptr<void> use(const Digest& digest, const std::filesystem::path& path);

 private:
  struct Stamp {
    // The inode, the size, and the time of the last write.
    std::array<std::int64_t, 3> content{};
    std::int64_t status_changed_ns = 0;
  };
  struct Entry {
    Stamp stamp;
    Timestamp hashed_at;
  };

  static std::optional<Stamp> stamp_of(const std::filesystem::path& path);
  bool is_vouched_for(const Digest& digest, const Stamp& stamp);

  std::mutex mutex_;
  std::map<Digest, Entry> entries_;
  std::map<Digest, int> users_;
};

}  // namespace aneprof
