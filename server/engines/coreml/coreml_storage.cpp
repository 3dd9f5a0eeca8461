#include "server/engines/coreml/coreml_storage.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "core/system/files.hpp"
#include "core/system/sha256.hpp"
#include "core/system/tree_stamp.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

// Each kept model can take several times the size of its weights: once here, and once in Core ML's cache for
// each setting.
constexpr std::size_t max_kept_models = 4;
constexpr const char* entry_marks = "cache-entries";
constexpr const char* kept_stamp_name = "stamp";

// Returns an empty list if the folder is absent or is a symbolic link.
std::vector<fs::path> children_of(const fs::path& folder) {
  std::error_code unreadable;
  if (!fs::is_directory(fs::symlink_status(folder, unreadable))) return {};
  return {fs::directory_iterator(folder, unreadable), {}};
}

void remove_or_log(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (error) spdlog::warn("Cannot remove {:?}: {}", path.string(), error.message());
}

void remove_named(const fs::path& folder, std::string_view prefix) {
  for (const fs::path& file : children_of(folder)) {
    if (file.filename().native().starts_with(prefix)) remove_or_log(file);
  }
}

void remove_if_empty(const fs::path& folder) {
  std::error_code not_empty;
  fs::remove(folder, not_empty);
}

// A kept model has an empty file of this name for each cache entry that it owns.
std::string mark_of(const std::string& entry) {
  return digest_of_bytes(entry).hex();
}

}  // namespace

CoreMlStorage::CoreMlStorage(fs::path kept_root, std::optional<CoreMlFolders> folders,
                             const std::string& lock_file)
    : kept_root_(std::move(kept_root)),
      folders_(std::move(folders)),
      source_prefix_(fmt::format("aneprof-source-{:.8}-", digest_of_bytes(lock_file).hex())) {}

std::optional<fs::path> CoreMlStorage::find_kept(const Digest& model) const {
  const fs::path folder = kept_root_ / model.hex();
  if (!fs::exists(folder / compiled_model_name)) return std::nullopt;
  if (first_line_of(folder / kept_stamp_name) != stamp_of_tree(folder / compiled_model_name)) {
    spdlog::warn("The compiled copy of {} has been changed, and is made again", model.text());
    forget(model);
    return std::nullopt;
  }
  fs::last_write_time(folder, fs::file_time_type::clock::now());
  return folder / compiled_model_name;
}

fs::path CoreMlStorage::keep(const Digest& model, const fs::path& compiled) const {
  const fs::path folder = kept_root_ / model.hex();
  fs::create_directories(folder / entry_marks);
  fs::rename(compiled, folder / compiled_model_name);
  write_file(folder / kept_stamp_name, stamp_of_tree(folder / compiled_model_name));
  return folder / compiled_model_name;
}

void CoreMlStorage::forget(const Digest& model) const {
  remove_or_log(kept_root_ / model.hex());
}

// The cache is laid out as <OS build>/<hash>/<hash>.bundle.
std::set<std::string> CoreMlStorage::cache_entries() const {
  std::set<std::string> entries;
  if (!folders_) return entries;
  for (const fs::path& build : children_of(folders_->cache)) {
    for (const fs::path& model : children_of(build)) {
      const std::vector<fs::path> bundles = children_of(model);
      entries.insert(bundles.begin(), bundles.end());
    }
  }
  return entries;
}

void CoreMlStorage::keep_new_cache_entries(const Digest& model, const std::set<std::string>& earlier) const {
  for (const std::string& entry : cache_entries()) {
    if (!earlier.contains(entry)) write_file(kept_root_ / model.hex() / entry_marks / mark_of(entry), "");
  }
}

void CoreMlStorage::remove_gpu_scratch(int process_id) const {
  if (!folders_) return;
  remove_named(fs::path(folders_->temporary) / "com.apple.MetalPerformanceShadersGraph",
               fmt::format("mpsgraph-{}-", process_id));
}

void CoreMlStorage::sweep() const try {
  if (!folders_) return;
  remove_least_used();
  remove_cache_entries();
  remove_named(fs::path(folders_->temporary) / ".", source_prefix_);
} catch (const fs::filesystem_error& error) {
  spdlog::warn("Cannot clear up after Core ML: {:?}", error.what());
}

void CoreMlStorage::remove_least_used() const {
  std::vector<fs::path> kept = children_of(kept_root_);
  std::ranges::sort(kept, std::greater(), [](const fs::path& folder) { return fs::last_write_time(folder); });
  for (std::size_t index = max_kept_models; index < kept.size(); ++index) {
    remove_or_log(kept[index]);
  }
}

void CoreMlStorage::remove_cache_entries() const {
  const std::vector<fs::path> kept = children_of(kept_root_);
  for (const std::string& entry : cache_entries()) {
    const auto owns_it = [&](const fs::path& model) {
      return fs::exists(model / entry_marks / mark_of(entry));
    };
    if (std::ranges::any_of(kept, owns_it)) continue;
    remove_or_log(entry);
    remove_if_empty(fs::path(entry).parent_path());
  }
}

}  // namespace aneprof
