#include "core/report/text/gate_text.hpp"

#include <fmt/format.h>

#include "core/report/parts/table.hpp"
#include "core/values/enum_names.hpp"

namespace aneprof {

std::string gate_title(const Gate& gate) {
  if (gate.accepted_by) return fmt::format("The {} gate is accepted", gate.name);
  return fmt::format("The {} gate {}{}", gate.name, gate.status == GateStatus::unchecked ? "is " : "",
                     name_of(gate.status));
}

std::string gate_sentence(const Gate& gate) {
  return fmt::format("{}. {}", gate_title(gate), gate.detail);
}

std::vector<Gate> gates_to_tell(std::vector<Gate> gates) {
  std::erase_if(gates,
                [](const Gate& gate) { return gate.status == GateStatus::passed && !gate.accepted_by; });
  return gates;
}

std::string gates_text(const std::vector<Gate>& gates) {
  std::string text;
  for (const Gate& gate : gates_to_tell(gates)) {
    text += printable(gate_sentence(gate)) + '\n';
  }
  return text.empty() ? text : text + '\n';
}

}  // namespace aneprof
