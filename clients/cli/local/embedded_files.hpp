#pragma once

#include <map>
#include <string>
#include <string_view>

namespace aneprof {

// The files of examples/ane-check.mlpackage, by their paths in it.
std::map<std::string, std::string_view> doctor_model_files();
// Those of launchd/, by name.
std::map<std::string, std::string_view> service_templates();

}  // namespace aneprof
