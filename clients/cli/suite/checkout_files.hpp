#pragma once

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "clients/cli/suite/git_repository.hpp"
#include "core/documents/suite_manifest.hpp"

namespace aneprof {

// Relates the files on the disk to those that Git tracks.
class CheckoutFiles {
 public:
  CheckoutFiles(const GitRepository& git, const std::filesystem::path& folder);

  // Returns the path relative to the repository's root, or else to `folder`, with links resolved.
  std::string path_in_repository(const std::filesystem::path& path) const;
  std::filesystem::path path_on_disk(const std::string& path) const { return root_ / path; }
  // Returns whether Git tracks the file, or every file of the folder.
  bool is_tracked(const std::filesystem::path& path) const;
  const std::set<std::string>& tracked() const { return tracked_; }

 private:
  std::filesystem::path root_;
  std::set<std::string> tracked_;
};

// Returns the path itself if it is not a folder, and otherwise the files under it.
std::vector<std::filesystem::path> files_under(const std::filesystem::path& path);

// Git cannot show what an ignored model was built from. So any file counts as a source, except for prose,
// pictures, hidden files, suite files, and the suite's models and samples.
bool may_be_a_source(const std::string& path, const SuiteManifest& suite);

// Returns the entries of a sorted set or map of paths that equal `path` or lie in that folder.
template <class Paths>
auto entries_under(const Paths& paths, const std::string& path) {
  if (paths.contains(path)) return std::ranges::subrange(paths.find(path), std::next(paths.find(path)));
  // '0' follows '/' in ASCII, so this range holds every path with the folder's prefix.
  return std::ranges::subrange(paths.lower_bound(path + '/'), paths.lower_bound(path + '0'));
}

// Finds the entry that is a folder above the path. In a list of Git's files, such an entry is a submodule.
template <class Paths>
auto submodule_above(const Paths& paths, std::string path) {
  for (std::size_t slash = path.rfind('/'); slash != std::string::npos; slash = path.rfind('/')) {
    if (const auto found = paths.find(path.erase(slash)); found != paths.end()) return found;
  }
  return paths.end();
}

// Returns the submodule that holds the path if there is one, and otherwise the entries under the path.
template <class Paths>
auto entries_touching(const Paths& paths, const std::string& path) {
  const auto submodule = submodule_above(paths, path);
  return submodule == paths.end() ? entries_under(paths, path)
                                  : std::ranges::subrange(submodule, std::next(submodule));
}

}  // namespace aneprof
