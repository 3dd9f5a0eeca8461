#include "core/fallback/reasons.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "core/fallback/causes.hpp"
#include "core/fallback/predicted_steps.hpp"

namespace aneprof {
namespace {

bool is_on_ane(const Step& step) {
  return step.op.device == Device::ane;
}

// A supported op is "dragged along" if its run of ops off the Neural Engine includes a rejected op, and it
// would move to the Neural Engine once every rejection was fixed.
void explain_supported_ops(std::vector<Step>& steps, bool has_costs) {
  const std::vector<Device> at_best = place(steps, [](const std::string& /*code*/) { return true; });
  for (auto start = steps.begin();
       (start = std::find_if_not(start, steps.end(), is_on_ane)) != steps.end();) {
    const auto end = std::find_if(start, steps.end(), is_on_ane);
    const bool has_rejection =
        std::any_of(start, end, [](const Step& step) { return !step.obstacles.empty(); });
    for (; start != end; ++start) {
      if (start->op.reason) continue;
      const bool would_move = !has_costs || at_best[start - steps.begin()] == Device::ane;
      const char* choice = start->op.device == Device::gpu ? "cheaper_on_gpu" : "cheaper_on_cpu";
      start->op.reason = has_rejection && would_move ? "dragged_along" : choice;
    }
  }
}

double ane_percent_without(const std::vector<Step>& steps, const std::string& cause) {
  const std::vector<Device> devices = place(steps, [&](const std::string& code) { return code == cause; });
  return static_cast<double>(std::ranges::count(devices, Device::ane)) / static_cast<double>(steps.size()) *
         100;
}

// A group takes its message from the costliest op that has one, and takes the lowest confidence of its ops.
FallbackReason describe_group(const Cause& cause, std::vector<const Step*> members, double total_cost) {
  FallbackReason reason{
      .code = cause.code, .kind = cause.kind, .summary = cause.summary, .count = std::ssize(members)};
  std::ranges::stable_sort(members, std::greater(), [](const Step* step) { return step->cost.cpu; });
  std::set<std::string_view> evidence;
  double cost = 0;
  for (const Step* step : members) {
    const FallbackOperation& op = step->op;
    ++reason.op_types[op.type];
    reason.ops.push_back(op.name);
    cost += step->cost.cpu;
    if (op.estimated_cpu_ms)
      reason.estimated_cpu_ms = reason.estimated_cpu_ms.value_or(0) + *op.estimated_cpu_ms;
    if (op.message && reason.message.empty()) reason.message = *op.message;
    if (!op.confidence || cause.kind != ReasonKind::root) continue;
    reason.confidence = std::min(reason.confidence.value_or(Confidence::high), *op.confidence);
    evidence.insert(step->evidence);
  }
  if (reason.message.empty()) reason.message = cause.summary;
  if (!evidence.empty()) reason.evidence.emplace(evidence.begin(), evidence.end());
  // Round, because the two sums are added in different orders and a group of all ops must give exactly 100.
  if (total_cost > 0) reason.cost_percent = std::round(cost / total_cost * 1e11) / 1e9;
  reason.fix = fix_for(cause, reason.op_types);
  return reason;
}

}  // namespace

double cost_as_placed(const Step& step) {
  return is_on_ane(step) ? step.cost.ane : step.cost.cpu;
}

std::vector<FallbackReason> find_reasons(std::vector<Step>& steps) {
  double total_cost = 0;
  for (const Step& step : steps) {
    total_cost += cost_as_placed(step);
  }
  explain_supported_ops(steps, total_cost > 0);

  std::map<std::string, std::vector<const Step*>> groups;
  for (const Step& step : steps) {
    if (step.op.reason) groups[*step.op.reason].push_back(&step);
  }
  std::vector<FallbackReason> reasons;
  for (auto& [code, members] : groups) {
    FallbackReason& reason =
        reasons.emplace_back(describe_group(cause_with_code(code), std::move(members), total_cost));
    if (is_cause(reason) && total_cost > 0 && code != "ane_not_allowed")
      reason.ane_percent_if_fixed = ane_percent_without(steps, code);
  }
  std::ranges::stable_sort(reasons, std::greater(), [](const FallbackReason& reason) {
    return std::pair(reason.cost_percent.value_or(0), reason.count);
  });
  return reasons;
}

}  // namespace aneprof
