#pragma once

#include <optional>
#include <string>

namespace aneprof {

std::string version();
// Returns null for a build made outside a Git checkout.
std::optional<std::string> built_commit();
// Returns the text that --version prints.
std::string version_with_commit();

}  // namespace aneprof
