#pragma once

#include <optional>
#include <string>

namespace aneprof {

std::string version();
// Nothing for a build from outside Git.
std::optional<std::string> built_commit();
// What --version prints.
std::string version_with_commit();

}  // namespace aneprof
