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

  // From the repository's root, with links resolved. Without a repository, from the folder.
  std::string path_in_repository(const std::filesystem::path& path) const;
  std::filesystem::path path_on_disk(const std::string& path) const { return root_ / path; }
  // Whether Git tracks the file, or every file of the folder.
  bool is_tracked(const std::filesystem::path& path) const;
  const std::set<std::string>& tracked() const { return tracked_; }

 private:
  std::filesystem::path root_;
  std::set<std::string> tracked_;
};

// The file itself, or those in the folder.
std::vector<std::filesystem::path> files_under(const std::filesystem::path& path);

// Git cannot show what a model that it ignores was built from. Any file counts as a source, but for prose,
// pictures, hidden files, the suite file and the suite's models.
bool may_be_a_source(const std::string& path, const SuiteManifest& suite);

// The entries of a sorted set or map of paths that are that file, or lie in that folder.
template <class Paths>
auto entries_under(const Paths& paths, const std::string& path) {
  if (paths.contains(path)) return std::ranges::subrange(paths.find(path), std::next(paths.find(path)));
  // The character after the slash is 0.
  return std::ranges::subrange(paths.lower_bound(path + '/'), paths.lower_bound(path + '0'));
}

// The entry that is a folder above the path, which in a list of Git's files is a submodule.
template <class Paths>
auto submodule_above(const Paths& paths, std::string path) {
  for (std::size_t slash = path.rfind('/'); slash != std::string::npos; slash = path.rfind('/')) {
    if (const auto found = paths.find(path.erase(slash)); found != paths.end()) return found;
  }
  return paths.end();
}

// Those under the path, or else the submodule that holds it.
template <class Paths>
auto entries_touching(const Paths& paths, const std::string& path) {
  const auto submodule = submodule_above(paths, path);
  return submodule == paths.end() ? entries_under(paths, path)
                                  : std::ranges::subrange(submodule, std::next(submodule));
}

}  // namespace aneprof
