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

// This machine's copies of a fleet's files. Beyond its size the least recently used go, but none that is in
// use.
class FileCache {
 public:
  FileCache(std::filesystem::path folder, std::int64_t max_bytes);

  // Nothing if it is absent or damaged. `pause` is called between the pieces of any hashing.
  std::optional<LocalFile> find(const Digest& digest, const std::function<void()>& pause);
  // Moves in a file that is known to have that digest.
  LocalFile add(const Blob& blob, const std::filesystem::path& file);
  // Before a download of that size.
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
  // These need the mutex held.
  LocalFile use(Place entry);
  void shrink_to(std::int64_t bytes);
  Place erase(Place entry);

  std::filesystem::path folder_;
  std::int64_t max_bytes_;
  FileChecks checks_;
  std::mutex mutex_;
  // The latest to be used is last.
  std::list<Entry> entries_;
  std::map<Digest, Place> places_;
  std::int64_t bytes_ = 0;
};

}  // namespace aneprof
