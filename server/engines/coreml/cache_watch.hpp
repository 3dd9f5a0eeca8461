#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "server/engines/coreml/coreml_storage.hpp"
#include "server/engines/host/engine_host.hpp"

namespace aneprof {

// Detects a warm launch that had to compile. When the disk is nearly full, macOS purges Core ML's cache, and
// the next load then compiles silently.
class CoreMlCacheWatch final : public CacheWatch {
 public:
  explicit CoreMlCacheWatch(const CoreMlStorage& storage) : storage_(storage) {}

  void before_a_load() override;
  void note_first_load() override;
  // Returns whether the load added a cache entry, after entries from earlier loads had been purged.
  bool has_compiled_again() override;

 private:
  // Each entry is a path and an inode, because an entry that is recreated at its old path has a new inode.
  using Entries = std::set<std::pair<std::string, std::uint64_t>>;

  Entries entries() const;
  // Rereads the cache, and returns whether there is a new entry.
  bool look();

  const CoreMlStorage& storage_;
  Entries seen_;
  bool was_purged_ = false;
};

}  // namespace aneprof
