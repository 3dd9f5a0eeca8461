#include "core/gates/check_report.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace aneprof {
namespace {

// Nearly every model has a few ops on the CPU, and those are not worth a warning.
constexpr double least_points_of_a_finding = 1;

CheckFinding finding_of_cause(const FallbackReason& reason) {
  CheckFinding finding{
      .code = reason.code,
      .kind = FindingKind::ane,
      .modules = reason.modules,
      .message = fmt::format("{} That keeps {} {} on the CPU, with {:.1f}% of the cost.", reason.summary,
                             reason.count, reason.count == 1 ? "op" : "ops", reason.cost_percent.value_or(0)),
      .fix = reason.fix,
      .recipes = reason.recipes,
      .rewrites = reason.rewrites};
  // The precision is a choice for the whole model, and no fault of its ops.
  if (reason.code == "float32" && reason.cost_percent > 50) return finding;
  finding.op_count = reason.count;
  finding.ops.assign(reason.ops.begin(), reason.ops.begin() + static_cast<std::ptrdiff_t>(std::min(
                                                                  reason.ops.size(), most_ops_in_a_finding)));
  return finding;
}

// A run shows only that an op gives NaN. If the graph has shown why, that finding's cure is the one to print.
void take_the_known_cure(CheckFinding& finding, const std::vector<CheckFinding>& earlier) {
  const auto cause = std::ranges::find_if(earlier, [&](const CheckFinding& one) {
    return one.kind == FindingKind::numbers && one.function == finding.function && !finding.ops.empty() &&
           std::ranges::count(one.ops, finding.ops.front()) > 0;
  });
  if (cause == earlier.end()) return;
  finding.fix = cause->fix;
  finding.recipes = cause->recipes;
  finding.rewrites = cause->rewrites;
}

}  // namespace

void add_prediction(ModelCheck& check, const Fallback& prediction, bool adds_causes) {
  std::vector<CheckFinding> findings = prediction.findings.value_or(std::vector<CheckFinding>());
  for (const FallbackReason& reason : prediction.reasons) {
    if (adds_causes && is_cause(reason) && gain_of(reason, prediction) >= least_points_of_a_finding)
      findings.push_back(finding_of_cause(reason));
  }
  add_findings(check, std::move(findings), prediction.other_functions ? prediction.function : std::nullopt);
  for (const NotChecked& gap : prediction.not_checked.value_or(std::vector<NotChecked>())) {
    if (std::ranges::count(check.not_checked, gap.why, &NotChecked::why) == 0)
      check.not_checked.push_back(gap);
  }
  if (const std::optional<DeviceShares>& shares = prediction.placement.by_cost)
    check.ane_percent = std::min(check.ane_percent.value_or(100), shares->ane);
}

void add_findings(ModelCheck& check, std::vector<CheckFinding> findings,
                  const Omittable<std::string>& function) {
  for (CheckFinding& finding : findings) {
    finding.function = function;
    if (finding.code == "nan_result") take_the_known_cure(finding, check.findings);
    check.findings.push_back(std::move(finding));
  }
}

void settle(ModelCheck& check) {
  std::ranges::stable_sort(check.findings, {}, [](const CheckFinding& finding) {
    return std::pair(finding.severity, finding.kind);
  });
  if (std::ranges::any_of(check.findings, stops_loading)) check.ane_percent.reset();
  check.passed =
      std::ranges::none_of(check.findings, is_error) &&
      std::ranges::all_of(check.not_checked, [](const NotChecked& gap) { return gap.by_choice.has_value(); });
}

void note_that_it_loaded(std::vector<CheckFinding>& findings) {
  for (CheckFinding& finding : findings) {
    if (!stops_loading(finding)) continue;
    finding.severity = Severity::warning;
    finding.message += " Core ML did load it on this machine.";
  }
}

const CheckFinding* find_finding(const Omittable<ModelCheck>& check, bool (*test)(const CheckFinding&),
                                 const Omittable<ModelCheck>& base) {
  if (!check) return nullptr;
  const auto found = std::ranges::find_if(check->findings, [&](const CheckFinding& finding) {
    // Names shift from one conversion to the next, so a fault is the same if no more ops have it.
    return test(finding) && !(base && std::ranges::any_of(base->findings, [&](const CheckFinding& old) {
                                return test(old) && old.code == finding.code &&
                                       old.function == finding.function &&
                                       (!is_error(finding) || old.op_count >= finding.op_count);
                              }));
  });
  return found == check->findings.end() ? nullptr : &*found;
}

}  // namespace aneprof
