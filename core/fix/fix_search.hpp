#pragma once

#include <functional>

#include "core/documents/fix.hpp"
#include "core/protocol/launch.hpp"

namespace aneprof {

// Tries the rewrites that the model's findings call for, until none earns its place. The result has the roles
// of its models alone, which the daemon then stores.
Fix fix_model(const LaunchRequest& request, const std::function<void(Stage)>& announce);

}  // namespace aneprof
