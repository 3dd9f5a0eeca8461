#pragma once

#include <map>
#include <string>
#include <string_view>

namespace aneprof {

// Returns the files that clients/web builds, by file name.
std::map<std::string, std::string_view> dashboard_files();
// Returns llms.txt, which is embedded from this folder.
std::map<std::string, std::string_view> agent_guide();

}  // namespace aneprof
