#include "core/documents/fallback.hpp"

#include <algorithm>

namespace aneprof {
namespace {

// Counts, for each cause's code, the ops that have that cause as their first or as a further one.
std::map<std::string, std::int64_t> count_causes(const Fallback& fallback) {
  std::map<std::string, std::int64_t> counts = fallback.further_causes;
  for (const FallbackReason& reason : fallback.reasons) {
    if (is_cause(reason)) counts[reason.code] += reason.count;
  }
  return counts;
}

}  // namespace

const CheckFinding* find_finding(const Fallback& fallback, bool (*test)(const CheckFinding&)) {
  if (!fallback.findings) return nullptr;
  const auto found = std::ranges::find_if(*fallback.findings, test);
  return found == fallback.findings->end() ? nullptr : &*found;
}

double least_ane_percent(const Placement& placement) {
  return std::min(placement.by_count.ane, placement.by_cost.value_or(placement.by_count).ane);
}

double gain_of(const FallbackReason& reason, const Fallback& fallback) {
  const double after =
      reason.together ? reason.together->ane_cost_percent : reason.ane_cost_percent_if_fixed.value_or(0);
  return after - fallback.placement.by_cost.value_or(DeviceShares()).ane;
}

void note_unused_compute_units(Fallback& fallback, const std::optional<std::vector<ComputeUnits>>& asked) {
  if (asked && *asked != std::vector{fallback.compute_units})
    fallback.notes.emplace_back(
        "Only cpu_and_neural_engine can be predicted, so the compute units that were asked for are not "
        "used.");
}

FallbackChange change_since(const Fallback& base, const Fallback& fallback) {
  FallbackChange change{.model = base.model, .ane_percent = base.placement.by_count.ane};
  std::map<std::string, std::int64_t> before = count_causes(base);
  const std::map<std::string, std::int64_t> now = count_causes(fallback);
  for (const auto& [code, count] : before) {
    if (!now.contains(code)) change.causes.push_back({.code = code, .status = "gone", .base_count = count});
  }
  for (const auto& [code, count] : now) {
    change.causes.push_back({.code = code,
                             .status = before[code] == 0 ? "new" : "unchanged",
                             .base_count = before[code],
                             .count = count});
  }
  std::ranges::stable_sort(change.causes, {}, &CauseChange::status);
  return change;
}

}  // namespace aneprof
