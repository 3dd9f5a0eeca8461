#pragma once

#include <filesystem>
#include <string>

#include "core/values/digest.hpp"

namespace aneprof {

// Returns the file's path in the user's cache, downloading it if needed. Throws if its hash does not match.
std::filesystem::path cached_download(const std::string& url, const Digest& expected,
                                      const std::string& file_name);

}  // namespace aneprof
