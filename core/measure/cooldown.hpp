#pragma once

#include "core/documents/result.hpp"

namespace aneprof {

// Returns as soon as the machine is cool and idle, and otherwise after about `timeout_s`.
Cooldown wait_for_quiet(double timeout_s);

}  // namespace aneprof
