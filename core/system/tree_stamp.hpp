#pragma once

#include <filesystem>
#include <string>

namespace aneprof {

// A word that changes whenever a file under the folder is written, replaced, added or removed. It reads no
// file.
std::string stamp_of_tree(const std::filesystem::path& folder);

}  // namespace aneprof
