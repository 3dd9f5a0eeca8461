#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "server/store/blobs/blob_store.hpp"
#include "server/store/blobs/file_checks.hpp"

namespace aneprof {

// Caches a fleet's files on this machine. Above `max_bytes` it evicts the least recently used files, but
// never a file that is in use.
class FileCache {
 public:
  FileCache(std::filesystem::path folder, std::int64_t max_bytes);

  // Returns null if the file is absent or damaged. `pause` is called between the chunks that are hashed.
  std::optional<LocalFile> find(const Digest& digest, const std::function<void()>& pause);
  // Moves in a file that is known to have that digest.
  LocalFile add(const Blob& blob, const std::filesystem::path& file);
  // Evicts files, so that a download of this size fits in the cache.
  void make_room_for(std::int64_t bytes);
  void free_up_to(std::int64_t bytes);
  void discard(const Digest& digest);
  void keep_only(const std::set<Digest>& digests);

 private:
  struct Entry {
    Blob blob;
    int users = 0;
  };
  using Place = std::list<Entry>::iterator;

  LocalFile as_checked(const Digest& digest, LocalFile file);
  // The caller of these three must hold the mutex.
  LocalFile use(Place entry);
  void shrink_to(std::int64_t bytes);
  Place erase(Place entry);

  std::filesystem::path folder_;
  std::int64_t max_bytes_;
  FileChecks checks_;
  std::mutex mutex_;
  // The most recently used entry is last.
  std::list<Entry> entries_;
  std::map<Digest, Place> places_;
  std::int64_t bytes_ = 0;
};

}  // namespace aneprof
