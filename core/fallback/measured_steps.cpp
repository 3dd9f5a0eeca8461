#include "core/fallback/measured_steps.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/fallback/causes.hpp"

namespace aneprof {
namespace {

// Matches measured ops to predicted steps by name. Repeated names are matched in order.
class Twins {
 public:
  explicit Twins(const std::vector<Step>& predicted) {
    for (const Step& step : predicted) {
      unclaimed_.emplace(step.op.name, &step);
    }
  }

  // Core ML gives no name to an op without outputs, whereas the graph names such an op by its type.
  const Step* claim(const OperationResult& operation) {
    const auto [twin, end] = unclaimed_.equal_range(operation.name.empty() ? operation.type : operation.name);
    return twin == end ? nullptr : unclaimed_.extract(twin).mapped();
  }

 private:
  std::multimap<std::string, const Step*> unclaimed_;
};

std::optional<double> estimate_on(const OperationResult& operation,
                                  std::initializer_list<const char*> backends) {
  for (const char* backend : backends) {
    if (operation.detail && operation.detail->estimated_ms.contains(backend))
      return operation.detail->estimated_ms.at(backend);
  }
  return std::nullopt;
}

// A validation message does not imply a rejection, because Core ML also writes messages on supported ops.
std::optional<bool> is_supported(const OperationResult& operation) {
  if (operation.device == Device::ane) return true;
  if (operation.detail && !operation.detail->supported_backends.empty())
    return std::ranges::count(operation.detail->supported_backends, "ane") > 0;
  if (!operation.supported_devices || operation.supported_devices->empty()) return std::nullopt;
  return std::ranges::count(*operation.supported_devices, Device::ane) > 0;
}

void explain_rejection(const OperationResult& operation, const Step* twin, FallbackOperation& op) {
  if (!operation.detail || !operation.detail->validation_messages.contains("ane")) {
    op.reason = "unknown_reason";
    return;
  }
  op.message = operation.detail->validation_messages.at("ane");
  op.reason = cause_of_message(*op.message);
  // Core ML uses the unresolved_input wording for a comparison of int32 values too.
  if (op.reason == "unresolved_input" && twin != nullptr && twin->op.reason == "int32") op.reason = "int32";
}

Step to_step(const OperationResult& operation, ComputeUnits units, const Step* twin) {
  Step step{.op = {.name = operation.name.empty() ? operation.type : operation.name,
                   .type = operation.type,
                   .versioned_type = operation.versioned_type,
                   .stage = operation.stage,
                   .device = operation.device.value(),
                   .ane_supported = is_supported(operation)}};
  if (twin != nullptr) {
    step.cost = twin->cost;
    step.purpose = twin->purpose;
    step.outlasts_fixes = twin->outlasts_fixes;
    step.op.module = twin->op.module;
    step.op.added_by_converter = twin->op.added_by_converter;
    step.op.multiply_adds = twin->op.multiply_adds;
    step.op.bytes = twin->op.bytes;
    step.op.predicted = PredictedOperation{
        .device = twin->op.device, .ane_supported = twin->op.ane_supported, .reason = twin->op.reason};
  }
  if (const std::optional<double> on_cpu = estimate_on(operation, {"bnns", "classic_cpu", "e5_minimal_cpu"}))
    step.op.estimated_cpu_ms = step.cost.cpu = *on_cpu;
  step.cost.ane = estimate_on(operation, {"ane"}).value_or(std::min(step.cost.ane, step.cost.cpu));

  if (!allows_neural_engine(units)) {
    step.op.ane_supported.reset();
    step.op.reason = "ane_not_allowed";
  } else if (step.op.ane_supported != true) {
    explain_rejection(operation, twin, step.op);
  }
  if (step.op.reason) step.obstacles = {*step.op.reason};
  return step;
}

}  // namespace

std::vector<Step> measured_steps(const std::vector<OperationResult>& plan, ComputeUnits units,
                                 const std::vector<Step>& predicted) {
  Twins twins(predicted);
  std::vector<Step> steps;
  for (const OperationResult& operation : plan) {
    const Step* twin = twins.claim(operation);
    if (operation.device && !operation.internal) steps.push_back(to_step(operation, units, twin));
  }
  return steps;
}

Agreement count_agreement(const std::vector<Step>& measured, Chip chip) {
  Agreement agreement{.chip = chip};
  for (const Step& step : measured) {
    const FallbackOperation& op = step.op;
    if (!op.predicted) continue;
    ++agreement.compared;
    agreement.same_support += static_cast<int>(op.ane_supported == op.predicted->ane_supported);
    agreement.same_device +=
        static_cast<int>((op.device == Device::ane) == (op.predicted->device == Device::ane));
    if (!op.message) continue;
    ++agreement.explained;
    agreement.same_cause += static_cast<int>(*op.reason == op.predicted->reason.value_or(""));
  }
  return agreement;
}

}  // namespace aneprof
