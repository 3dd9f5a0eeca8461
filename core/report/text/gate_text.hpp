#pragma once

#include <string>
#include <vector>

#include "core/documents/gate.hpp"

namespace aneprof {

// "Gate predict_ms failed", "Gate base is unchecked" or "Gate predict_ms is accepted".
std::string gate_title(const Gate& gate);
// The title and the detail, which may hold a user's text.
std::string gate_sentence(const Gate& gate);

// Those that failed, are unchecked or were accepted, in their order.
std::vector<Gate> gates_to_tell(std::vector<Gate> gates);
// A line for each of those, which is how every text report opens. Empty if there are none.
std::string gates_text(const std::vector<Gate>& gates);

}  // namespace aneprof
