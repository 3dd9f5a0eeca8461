#pragma once

#include <filesystem>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "clients/cli/suite/git_repository.hpp"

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

// The entries of a sorted set or map of paths that are that file, or lie in that folder.
template <class Paths>
auto entries_under(const Paths& paths, const std::string& path) {
  if (paths.contains(path)) return std::ranges::subrange(paths.find(path), std::next(paths.find(path)));
  // The character after the slash is 0.
  return std::ranges::subrange(paths.lower_bound(path + '/'), paths.lower_bound(path + '0'));
}

}  // namespace aneprof
