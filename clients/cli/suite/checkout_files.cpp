#include "clients/cli/suite/checkout_files.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>

#include "core/bundle/bundle.hpp"
#include "core/text/among.hpp"

namespace aneprof {

namespace fs = std::filesystem;

CheckoutFiles::CheckoutFiles(const GitRepository& git, const fs::path& folder)
    : root_(fs::weakly_canonical(git.root().value_or(folder))), tracked_(git.tracked_files()) {}

std::string CheckoutFiles::path_in_repository(const fs::path& path) const {
  std::error_code unresolved;
  const fs::path real = fs::weakly_canonical(fs::absolute(path), unresolved);
  return (unresolved ? fs::absolute(path) : real).lexically_relative(root_);
}

bool CheckoutFiles::is_tracked(const fs::path& path) const {
  const std::vector<fs::path> files = files_under(path);
  return !files.empty() && std::ranges::all_of(files, [&](const fs::path& file) {
    return tracked_.contains(path_in_repository(file));
  });
}

std::vector<fs::path> files_under(const fs::path& path) {
  std::error_code unreadable;
  if (!fs::is_directory(path, unreadable)) return {path};
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied)) {
    if (!entry.is_directory(unreadable) && !is_finder_litter(entry.path().filename().native()))
      files.push_back(entry.path());
  }
  return files;
}

bool may_be_a_source(const std::string& path, const SuiteManifest& suite) {
  const fs::path name = boost::algorithm::to_lower_copy(fs::path(path).filename().string());
  const bool is_prose =
      is_among(name.extension().native(), {".md", ".rst", ".adoc", ".pdf", ".png", ".jpg", ".gif", ".svg"}) ||
      is_among(name.stem().native(), {"readme", "license", "notice", "changelog", "notes", "codeowners"});
  const auto holds_it = [&](const ListedBenchmark& listed) {
    const bool is_a_sample =
        listed.dataset && name.extension() == ".npy" && path.starts_with(*listed.dataset + '/');
    return is_a_sample || (listed.path && (path + '/').starts_with(*listed.path + '/'));
  };
  return !is_prose && !name.native().starts_with('.') && path != suite.file &&
         std::ranges::count(suite.other_files, path) == 0 && std::ranges::none_of(suite.benchmarks, holds_it);
}

}  // namespace aneprof
