#include "core/bundle/local_scan.hpp"

#include <algorithm>
#include <map>
#include <string>

namespace aneprof {
namespace {

namespace fs = std::filesystem;

// Stops a search that was pointed at a home folder or a whole disk.
constexpr std::size_t max_entries = 100'000;

class Scan {
 public:
  Scan(fs::path root, FolderListener on_folder) : root_(std::move(root)), on_folder_(std::move(on_folder)) {}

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
    if (on_folder_) on_folder_(root_ / relative);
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
  FolderListener on_folder_;
  std::vector<fs::path> ancestors_;
  std::vector<std::string> paths_;
  std::size_t entries_ = 0;
};

// Shells complete a folder's name with a slash, and "." has no name of its own.
std::string name_of_root(const fs::path& root) {
  const fs::path whole = fs::absolute(root).lexically_normal();
  return whole.has_filename() ? whole.filename() : whole.parent_path().filename();
}

std::string location_of(const Bundle& bundle, const std::vector<fs::path>& files) {
  const BundleFile& first = bundle.files.front();
  const std::string file = files[first.index].lexically_normal();
  return first.path.empty() || file == first.path ? file
                                                  : file.substr(0, file.size() - first.path.size() - 1);
}

}  // namespace

LocalModels scan_for_models(const fs::path& root, const FolderListener& on_folder) try {
  if (root.native().find('\0') != std::string::npos || !fs::exists(root)) {
    throw Error(ErrorCode::invalid_path, "{:?} does not exist.", root.string());
  }
  if (!fs::is_directory(root) && contents_name_of_archive(root.filename())) return {.archives = {root}};
  const std::vector<std::string> paths = Scan(root, on_folder).relative_paths();
  LocalModels models{.bundles = find_bundles(name_of_root(root), paths)};
  for (Bundle& bundle : models.bundles) {
    // An interrupted download leaves broken links in a cache. They count as missing, and the rest is read.
    const auto is_missing = [&](const BundleFile& file) { return !fs::exists(root / paths[file.index]); };
    if (is_folder(bundle.format) && !std::ranges::all_of(bundle.files, is_missing))
      std::erase_if(bundle.files, is_missing);
    for (BundleFile& file : bundle.files) {
      const std::string& path = paths[file.index];
      file.index = models.files.size();
      models.files.push_back(path.empty() ? root : root / path);
    }
  }
  return models;
} catch (const fs::filesystem_error& error) {
  throw Error(ErrorCode::invalid_path, "Cannot read {:?}: {}.", error.path1().string(),
              error.code().message());
}

LocalModels scan_for_models(const std::vector<std::string>& roots) {
  LocalModels all;
  std::map<std::string, int> uses;
  for (const std::string& root : roots) {
    if (Digest::looks_like(root)) {
      all.stored.push_back(Digest::parse(root));
      continue;
    }
    LocalModels found = scan_for_models(root);
    for (Bundle& bundle : found.bundles) {
      ++uses[bundle.name];
      for (BundleFile& file : bundle.files) {
        file.index += all.files.size();
      }
      all.bundles.push_back(std::move(bundle));
    }
    std::ranges::move(found.files, std::back_inserter(all.files));
    std::ranges::move(found.archives, std::back_inserter(all.archives));
  }
  for (Bundle& bundle : all.bundles) {
    if (uses[bundle.name] > 1) bundle.name = location_of(bundle, all.files);
  }
  return all;
}

std::int64_t size_of_regular_file(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::is_regular_file(status)) return static_cast<std::int64_t>(fs::file_size(path));
  if (status.type() == fs::file_type::not_found) {
    throw Error(ErrorCode::invalid_path, "{:?} {}does not exist.", path.string(),
                fs::is_symlink(path, error) ? "is a link to a file that " : "");
  }
  throw Error(ErrorCode::invalid_path, "Cannot read {:?}: {}.", path.string(),
              error ? error.message() : "it is not a regular file");
}

}  // namespace aneprof
