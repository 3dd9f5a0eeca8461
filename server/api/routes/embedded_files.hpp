#pragma once

#include <map>
#include <string>
#include <string_view>

namespace aneprof {

// What clients/web builds, by file name.
std::map<std::string, std::string_view> dashboard_files();
// llms.txt, from this folder.
std::map<std::string, std::string_view> agent_guide();

}  // namespace aneprof
