#include "server/models/path_roots.hpp"

#include <algorithm>

#include "core/values/error.hpp"

namespace aneprof {

PathRoots::PathRoots(const std::vector<std::string>& roots, const TokenStore& tokens) : tokens_(tokens) {
  for (const std::string& root : roots) {
    if (!std::filesystem::is_directory(root))
      throw Error(ErrorCode::invalid_path, "--path-roots has {:?}, which is not a folder.", root);
    roots_.push_back(std::filesystem::canonical(root));
  }
}

void PathRoots::require_inside(const std::filesystem::path& path) const {
  if (roots_.empty() && !tokens_.are_in_use()) return;
  std::error_code unresolved;
  const std::filesystem::path real = std::filesystem::weakly_canonical(path, unresolved);
  const auto holds_it = [&](const std::filesystem::path& root) {
    return std::mismatch(root.begin(), root.end(), real.begin(), real.end()).first == root.end();
  };
  if (!unresolved && std::ranges::any_of(roots_, holds_it)) return;
  throw Error(ErrorCode::forbidden,
              "{:?} does not lead to a place under the daemon's --path-roots. Upload the model, as `aneprof "
              "profile` does.",
              path.string());
}

}  // namespace aneprof
