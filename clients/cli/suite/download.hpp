#pragma once

#include <filesystem>
#include <string>

#include "core/values/digest.hpp"

namespace aneprof {

// The file in the user's cache, which is fetched unless it is there already. Throws if its hash is another.
std::filesystem::path cached_download(const std::string& url, const Digest& expected,
                                      const std::string& file_name);

}  // namespace aneprof
