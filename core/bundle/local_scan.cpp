#include "core/bundle/local_scan.hpp"

#include <algorithm>
#include <string>

namespace aneprof {
namespace {

namespace fs = std::filesystem;

// Stops a search that was pointed at a home folder or a whole disk.
constexpr std::size_t max_entries = 100'000;

class Scan {
 public:
  explicit Scan(fs::path root) : root_(std::move(root)) {}

  std::vector<std::string> relative_paths() && {
    if (fs::is_directory(root_)) {
      visit_folder("");
    } else {
      paths_.emplace_back();
    }
    std::ranges::sort(paths_);
    return std::move(paths_);
  }

 private:
  void visit_folder(const fs::path& relative) {
    const fs::path real = fs::canonical(root_ / relative);
    if (std::ranges::find(ancestors_, real) != ancestors_.end()) return;
    ancestors_.push_back(real);
    for (const fs::directory_entry& entry : fs::directory_iterator(real)) {
      count_entry();
      const std::string name = entry.path().filename();
      std::error_code not_a_folder;
      if (!entry.is_directory(not_a_folder)) {
        paths_.push_back(relative / name);
      } else if (!name.starts_with('.') && !is_finder_litter(name)) {
        visit_folder(relative / name);
      }
    }
    ancestors_.pop_back();
  }

  void count_entry() {
    if (++entries_ <= max_entries) return;
    throw Error(ErrorCode::too_large, "{:?} holds more than {} files and folders. Give the model's own path.",
                root_.string(), max_entries);
  }

  fs::path root_;
  std::vector<fs::path> ancestors_;
  std::vector<std::string> paths_;
  std::size_t entries_ = 0;
};

// Reading a pipe or a device would never end.
LocalFile regular_file(const fs::path& path) {
  if (!fs::is_regular_file(path)) {
    throw Error(ErrorCode::invalid_path, "{:?} is {}.", path.string(),
                fs::exists(path) ? "not a regular file" : "a link to a file that does not exist");
  }
  return {.path = path, .size_bytes = static_cast<std::int64_t>(fs::file_size(path))};
}

// Shells complete a folder's name with a slash, and "." has no name of its own.
std::string name_of_root(const fs::path& root) {
  const fs::path whole = fs::absolute(root).lexically_normal();
  return whole.has_filename() ? whole.filename() : whole.parent_path().filename();
}

}  // namespace

LocalModels scan_for_models(const fs::path& root) try {
  if (root.native().find('\0') != std::string::npos || !fs::exists(root)) {
    throw Error(ErrorCode::invalid_path, "{:?} does not exist.", root.string());
  }
  const std::vector<std::string> paths = Scan(root).relative_paths();
  LocalModels models{.bundles = find_bundles(name_of_root(root), paths)};
  for (Bundle& bundle : models.bundles) {
    for (BundleFile& file : bundle.files) {
      const std::string& path = paths[file.index];
      file.index = models.files.size();
      models.files.push_back(regular_file(path.empty() ? root : root / path));
    }
  }
  return models;
} catch (const fs::filesystem_error& error) {
  throw Error(ErrorCode::invalid_path, "Cannot read {:?}: {}.", error.path1().string(),
              error.code().message());
}

}  // namespace aneprof
