#include "core/check/run_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/check/numbers/first_fault.hpp"
#include "core/check/numbers/number_detectors.hpp"

namespace aneprof {

RunCheck::RunCheck(const ModelFlow& stages, const OpOrigins& origins, const LaunchRequest& request)
    : findings_(request.job.chip.value_or(default_chip), origins) {
  const Detectors watched = watched_op_detectors();
  for (const StageFlow& stage : stages) {
    for (const Node& node : stage.graph.nodes()) {
      if (node.operation->is_constant() || !is_floating(node.out().type())) continue;
      WatchedOp& op = ops_[{stage.name, node.operation->name()}] = {.node = &node};
      for (const OpDetector& detector : watched.of_ops) {
        if (std::ranges::count(detector.types, node.type()) > 0 &&
            detector.detect(node, subject_of(stage, request)).is_fault)
          op.rules.push_back(&rule_with_code(detector.code));
      }
    }
  }
}

std::vector<Probe> RunCheck::probes_of(const std::string& stage, const Operation& operation) const {
  const auto found = ops_.find({stage, operation.name()});
  if (found == ops_.end() || found->second.node->type() != operation.type) return {};
  std::vector<Probe> probes = fault_probes_of(*found->second.node);
  for (const Rule* rule : found->second.rules) {
    if (std::ranges::count(probes, rule->watch.value().probe) == 0) probes.push_back(rule->watch->probe);
  }
  return probes;
}

void RunCheck::add(const SimulatedSample& sample) {
  for (const Reading& reading : sample.rounded) {
    WatchedOp& op = op_of(reading);
    for (const Rule* rule : op.rules) {
      if (rule->watch.value().probe == reading.probe && std::isfinite(reading.value) &&
          reading.value >= rule->watch->from)
        report(*rule, op, fmt::format("{:.5g} on {}", reading.value, sample.title));
    }
  }
  is_always_non_finite_ =
      is_always_non_finite_ && sample.has_non_finite_outputs && !sample.is_wrong_in_float32_too;
  if (sample.harm.empty()) return;
  const FirstFault fault =
      find_first_fault(sample.wide, sample.rounded,
                       [this](const Reading& reading) -> const Node& { return *op_of(reading).node; });
  const std::string found = fmt::format("{} on {}. {}", fault.words, sample.title, sample.harm);
  // NOLINTNEXTLINE(misc-const-correctness): the check misses that finish() changes the finding.
  CheckFinding* finding = fault.reading != nullptr
                              ? report(rule_with_code(fault.code), op_of(*fault.reading), found)
                              : findings_.add(fault.code, nullptr, found);
  if (finding != nullptr && fault.code != drift_code) of_wrong_outputs_.push_back(finding);
}

CheckFinding* RunCheck::report(const Rule& rule, WatchedOp& op, const std::string& found) {
  if (std::ranges::count(op.reported, &rule) > 0) return nullptr;
  op.reported.push_back(&rule);
  return findings_.add(rule.code, op.node->operation, found);
}

std::vector<CheckFinding> RunCheck::finish(bool has_real_inputs) && {
  for (CheckFinding* finding : of_wrong_outputs_) {
    if (has_real_inputs || is_always_non_finite_) finding->severity = Severity::error;
  }
  return std::move(findings_).finish();
}

}  // namespace aneprof
