#pragma once

#include <string>
#include <vector>

#include "core/documents/gate.hpp"

namespace aneprof {

// Returns text such as "Gate predict_ms failed", "Gate base is unchecked" or "Gate predict_ms is accepted".
std::string gate_title(const Gate& gate);
// Returns the title followed by the detail, which may contain a user's text.
std::string gate_sentence(const Gate& gate);

// Returns the gates that failed, are unchecked or were accepted, in their original order.
std::vector<Gate> gates_to_tell(std::vector<Gate> gates);
// Renders a line for each of gates_to_tell(), or an empty string. Every text report opens with these lines.
std::string gates_text(const std::vector<Gate>& gates);

}  // namespace aneprof
