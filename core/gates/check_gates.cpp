#include "core/gates/check_gates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/gates/check_report.hpp"

namespace aneprof {
namespace {

bool is_accepted(const char* gate, const JobRequest& request) {
  return request.accept && std::ranges::count(*request.accept, gate) > 0;
}

Gate failure_for(const CheckFinding& error) {
  return {.name = check_gate,
          .status = GateStatus::failed,
          .detail = fmt::format("The model will {} ({}). {}",
                                error.kind == FindingKind::load ? "not load" : "give wrong numbers",
                                error.code, error.message)};
}

}  // namespace

Gate gate_of_check(const ModelCheck& check) {
  if (const auto error = std::ranges::find_if(check.findings, is_error); error != check.findings.end())
    return failure_for(*error);
  for (const NotChecked& gap : check.not_checked) {
    if (!gap.by_choice)
      return {.name = check_gate, .detail = fmt::format("Not checked: {}. {}", name_of(gap.what), gap.why)};
  }
  return {.name = check_gate, .status = GateStatus::passed, .detail = "No error was found."};
}

Gate check_gate_of(const JobResult& result, const JobRequest& request) {
  if (!result.check) return {.name = check_gate, .detail = "The model was not checked."};
  if (const CheckFinding* error = find_finding(result.check, is_error, result.base_check)) {
    Gate gate = failure_for(*error);
    if (error->kind != FindingKind::numbers || !is_accepted(outputs_gate, request)) return gate;
    gate.status = GateStatus::passed;
    gate.detail += " That was accepted with the outputs gate.";
    return gate;
  }
  Gate gate{.name = check_gate,
            .status = GateStatus::passed,
            .detail = "`aneprof check` finds no error that the base lacks."};
  for (const NotChecked& gap : result.check->not_checked) {
    if (gap.by_choice) continue;
    gate.detail = fmt::format("Not checked: {}. {}", name_of(gap.what), gap.why);
    // The outputs gate runs the model on its engine, and so covers a model that cannot be simulated.
    if (gap.what != FindingKind::numbers) return {.name = check_gate, .detail = gate.detail};
    gate.detail.insert(0, "The graph has no error that the base lacks. ");
  }
  return gate;
}

void overrule_if_unloadable(std::vector<Gate>& gates, const JobResult& result, const JobRequest& request) {
  const CheckFinding* error = find_finding(result.check, stops_loading);
  if (error == nullptr) return;
  std::erase_if(gates, [](const Gate& gate) { return gate.name == check_gate; });
  for (Gate& gate : gates) {
    if (gate.status == GateStatus::passed && !is_accepted(check_gate, request))
      gate = {.name = gate.name, .detail = "The model will not load in Core ML, so this says nothing of it."};
  }
  gates.insert(gates.begin(), failure_for(*error));
}

void weigh_doubt(Gate& gate, const CheckFinding* doubt) {
  if (doubt == nullptr || gate.status != GateStatus::passed) return;
  gate.status = GateStatus::unchecked;
  gate.detail +=
      fmt::format(" But the prediction does not allow for the warning {}: {}", doubt->code, doubt->message);
}

}  // namespace aneprof
