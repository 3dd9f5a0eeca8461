#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "server/engines/coreml/coreml_storage.hpp"
#include "server/engines/host/engine_host.hpp"

namespace aneprof {

// Tells when a warm launch had to compile. Short of disk, macOS purges Core ML's cache, and the next load
// then compiles without a word.
class CoreMlCacheWatch final : public CacheWatch {
 public:
  explicit CoreMlCacheWatch(const CoreMlStorage& storage) : storage_(storage) {}

  void before_a_load() override;
  void note_first_load() override;
  // Whether the load added an entry, after some that earlier loads left had gone.
  bool has_compiled_again() override;

 private:
  // An entry that is made anew under its old name has another inode.
  using Entries = std::set<std::pair<std::string, std::uint64_t>>;

  Entries entries() const;
  // Returns whether there is a new entry.
  bool look();

  const CoreMlStorage& storage_;
  Entries seen_;
  bool was_purged_ = false;
};

}  // namespace aneprof
