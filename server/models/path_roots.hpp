#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "server/store/token_store.hpp"

namespace aneprof {

// Limits the folders from which a client may have the daemon read a model. With no roots, every path is
// allowed unless tokens are in use.
class PathRoots {
 public:
  // Throws if a root is not a folder.
  PathRoots(const std::vector<std::string>& roots, const TokenStore& tokens);

  // Follows links. The refusal is the same whether or not the path exists.
  void require_inside(const std::filesystem::path& path) const;

 private:
  std::vector<std::filesystem::path> roots_;
  const TokenStore& tokens_;
};

}  // namespace aneprof
