#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "core/fallback/knowledge.hpp"

namespace aneprof {

const Cause& cause_with_code(std::string_view code);

// Returns the cause's code for a Core ML rejection message, or "other_rejection" for unknown wording.
std::string cause_of_message(std::string_view message);

// Returns the cause's advice that suits these op types.
std::string fix_for(const Cause& cause, const std::map<std::string, std::int64_t>& op_types);

}  // namespace aneprof
