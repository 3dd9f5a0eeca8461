#pragma once

#include <map>
#include <string>
#include <string_view>

namespace aneprof {

// The JSON files of this folder, by file name.
std::map<std::string, std::string_view> schema_files();

}  // namespace aneprof
