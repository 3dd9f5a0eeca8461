
#include "clients/cli/client/accepted_gates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/schema/schema_library.hpp"
#include "core/text/suggestion.hpp"

namespace aneprof {

std::optional<std::string> fault_in_accepted_gate(const std::string& name) {
  static const auto known = SchemaLibrary()
                                .resolve("common.json#/$defs/acceptable_gate")
                                .at("enum")
                                .get<std::vector<std::string>>();
  if (std::ranges::count(known, name) > 0) return std::nullopt;
  return fmt::format("No gate called {:?} can be accepted. {}", name, suggest(name, known));
}

}  // namespace aneprof
