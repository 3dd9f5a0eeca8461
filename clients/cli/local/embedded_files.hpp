#pragma once

#include <map>
#include <string>
#include <string_view>

namespace aneprof {

// Returns the files of examples/ane-check.mlpackage, keyed by their paths in the package.
std::map<std::string, std::string_view> doctor_model_files();
// Returns the files of launchd/, keyed by name.
std::map<std::string, std::string_view> service_templates();

}  // namespace aneprof
