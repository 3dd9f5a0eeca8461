#pragma once

#include <filesystem>
#include <string>

namespace aneprof {

// Returns a hash that changes whenever a file under the folder is written, replaced, added or removed. No
// file's contents are read.
std::string stamp_of_tree(const std::filesystem::path& folder);

}  // namespace aneprof
