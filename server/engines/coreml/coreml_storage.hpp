#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "core/protocol/launch.hpp"

namespace aneprof {

// Manages the files that Core ML leaves: compiled models that are kept for jobs without a cold load, the
// worker's own entries in Core ML's cache, and the temporary results of its compiles. The caller holds the
// machine's lock.
class CoreMlStorage {
 public:
  // `folders` is null on a machine without Core ML.
  CoreMlStorage(std::filesystem::path kept_root, std::optional<CoreMlFolders> folders,
                const std::string& lock_file);

  // Core ML names a compile's result after its source, so this prefix on a source marks the result as ours. A
  // daemon with another lock file has another prefix, since it may be compiling while this daemon sweeps.
  const std::string& source_prefix() const { return source_prefix_; }

  const std::optional<CoreMlFolders>& folders() const { return folders_; }

  // A hit counts as a use, which puts the model last in line for eviction.
  std::optional<std::filesystem::path> find_kept(const Digest& model) const;
  std::filesystem::path keep(const Digest& model, const std::filesystem::path& compiled) const;
  void forget(const Digest& model) const;

  std::set<std::string> cache_entries() const;
  // Protects the entries that have appeared since `earlier` from sweep(), for as long as the model is kept.
  void keep_new_cache_entries(const Digest& model, const std::set<std::string>& earlier) const;

  // A process that used the GPU can leave files that are named after its id.
  void remove_gpu_scratch(int process_id) const;

  // Removes the oldest kept models beyond the limit, the cache entries that no kept model owns, and the
  // temporary results of compiles. A failure to remove a file is only logged.
  void sweep() const;

 private:
  void remove_least_used() const;
  void remove_cache_entries() const;

  std::filesystem::path kept_root_;
  std::optional<CoreMlFolders> folders_;
  std::string source_prefix_;
};

}  // namespace aneprof
