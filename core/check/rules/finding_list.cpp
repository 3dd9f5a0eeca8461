#include "core/check/rules/finding_list.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace aneprof {

CheckFinding* FindingList::add(std::string_view code, const Operation* operation, const std::string& found) {
  const Rule& rule = rule_with_code(code);
  if (!applies_to(rule, chip_)) return nullptr;
  const auto [place, is_new] = findings_.try_emplace(&rule);
  CheckFinding& finding = place->second;
  if (is_new) {
    const std::string op = operation == nullptr
                               ? "The model"
                               : fmt::format("The {} op {:?}", operation->type, operation->name());
    finding = {
        .code = rule.code,
        .kind = rule.kind,
        .severity = rule.severity,
        .message = fmt::format(fmt::runtime(rule.message), fmt::arg("op", op), fmt::arg("found", found)),
        .fix = rule.fix,
        .recipes = recipes_named(rule.recipes),
        .evidence = rule.evidence,
        .seen_on = rule.seen_on};
  }
  if (operation == nullptr) return &finding;
  ++finding.op_count;
  if (finding.ops.size() == most_ops_in_a_finding) return &finding;
  finding.ops.push_back(operation->name());
  if (const auto origin = origins_.find(operation);
      origin != origins_.end() && !origin->second.module.empty()) {
    if (!finding.modules) finding.modules.emplace();
    if (std::ranges::count(*finding.modules, origin->second.module) == 0)
      finding.modules->push_back(origin->second.module);
  }
  return &finding;
}

std::vector<CheckFinding> FindingList::finish() && {
  std::vector<CheckFinding> all;
  all.reserve(findings_.size());
  for (auto& [rule, finding] : findings_) {
    all.push_back(std::move(finding));
  }
  std::ranges::stable_sort(all, {}, &CheckFinding::severity);
  return all;
}

}  // namespace aneprof
