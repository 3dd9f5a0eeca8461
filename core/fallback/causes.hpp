#pragma once

#include <string>
#include <string_view>

#include "core/fallback/knowledge.hpp"
#include "core/fallback/step.hpp"

namespace aneprof {

const Cause& cause_with_code(std::string_view code);

// Returns the cause's code for a Core ML rejection message, or "other_rejection" for unknown wording.
std::string cause_of_message(std::string_view message);

// Gives the reason the cause's advice and recipes that suit these ops, in their order.
void advise(FallbackReason& reason, const Cause& cause, const std::vector<const Step*>& members);

}  // namespace aneprof
