#include "core/documents/gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/values/commit_hash.hpp"

namespace aneprof {

GateStatus worst_status(const std::vector<Gate>& gates) {
  return gates.empty() ? GateStatus::passed : std::ranges::min(gates, {}, &Gate::status).status;
}

// An accepted gate comes before the plain passes, since a reader must not miss it.
void sort_worst_first(std::vector<Gate>& gates) {
  std::ranges::stable_sort(gates, {},
                           [](const Gate& gate) { return std::pair(gate.status, !gate.accepted_by); });
}

void accept_gates(std::vector<Gate>& gates, const Omittable<std::vector<std::string>>& names,
                  const Omittable<std::map<std::string, std::string>>& commits) {
  for (Gate& gate : gates) {
    if (gate.status == GateStatus::passed || !names || std::ranges::count(*names, gate.name) == 0) continue;
    const bool has_commit = commits && commits->contains(gate.name);
    gate.status = GateStatus::passed;
    gate.accepted_by = has_commit ? commits->at(gate.name) : accepted_by_request;
    gate.detail = fmt::format("{} This was accepted {}.", gate.detail,
                              has_commit ? "by commit " + commit_text(*gate.accepted_by) : "on request");
  }
  sort_worst_first(gates);
}

}  // namespace aneprof
