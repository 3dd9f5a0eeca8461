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

// Tracks which stored files still match their digests. A file is hashed at its first use after the daemon
// starts, whenever the file system shows that it was touched, and once a day for damage that leaves no such
// sign.
class FileChecks {
 public:
  // Returns false if the file is damaged or absent. `pause` is called between the chunks that are hashed.
  bool is_sound(const Digest& digest, const std::filesystem::path& path, const std::function<void()>& pause);
  // Records that the caller has just hashed the file, and found it intact.
  void note_sound(const Digest& digest, const std::filesystem::path& path);
  void forget(const Digest& digest);
  // Linking to a file changes its ctime, so a change of ctime is ignored while the returned handle lives.
  std::shared_ptr<void> use(const Digest& digest, const std::filesystem::path& path);

 private:
  struct Stamp {
    // These are the inode, the size, and the time of the last write.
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
