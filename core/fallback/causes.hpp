#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "core/fallback/knowledge.hpp"

namespace aneprof {

const Cause& cause_with_code(std::string_view code);

// The code for one of Core ML's rejections. It is "other_rejection" for wording that is not known.
std::string cause_of_message(std::string_view message);

// The advice that suits these op types.
std::string fix_for(const Cause& cause, const std::map<std::string, std::int64_t>& op_types);

}  // namespace aneprof
