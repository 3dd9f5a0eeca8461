#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "server/store/token_store.hpp"

namespace aneprof {

// Where a client may have the daemon read a model. With no roots that is anywhere, until tokens are in use.
class PathRoots {
 public:
  // Throws if a root is no folder.
  PathRoots(const std::vector<std::string>& roots, const TokenStore& tokens);

  // Follows links. The refusal is the same whether or not the path exists.
  void require_inside(const std::filesystem::path& path) const;

 private:
  std::vector<std::filesystem::path> roots_;
  const TokenStore& tokens_;
};

}  // namespace aneprof
