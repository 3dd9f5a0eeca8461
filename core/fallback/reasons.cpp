#include "core/fallback/reasons.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "core/fallback/causes.hpp"
#include "core/fallback/predicted_steps.hpp"
#include "core/stats/shares.hpp"

namespace aneprof {
namespace {

bool is_on_ane(const Step& step) {
  return step.op.device == Device::ane;
}

// A supported op is "dragged along" if its run of ops off the Neural Engine includes a rejected op, and it
// would move to the Neural Engine once every rejection was fixed.
void explain_supported_ops(std::vector<Step>& steps, bool has_costs) {
  const std::vector<Device> at_best = place(steps, [](const std::string& /*code*/) { return true; });
  const std::vector<Device> with_linears =
      place(steps, [](const std::string& code) { return code != batch_one_linear_cause; });
  for (auto start = steps.begin();
       (start = std::find_if_not(start, steps.end(), is_on_ane)) != steps.end();) {
    const auto end = std::find_if(start, steps.end(), is_on_ane);
    const bool has_rejection =
        std::any_of(start, end, [](const Step& step) { return !step.obstacles.empty(); });
    for (; start != end; ++start) {
      if (start->op.reason) continue;
      const auto index = static_cast<std::size_t>(start - steps.begin());
      const bool would_move = !has_costs || at_best[index] == Device::ane;
      const bool needs_convolutions = has_costs && would_move && with_linears[index] != Device::ane;
      start->op.reason = start->op.device == Device::gpu ? "cheaper_on_gpu" : "cheaper_on_cpu";
      if (would_move && (has_rejection || needs_convolutions)) start->op.reason = "dragged_along";
      if (needs_convolutions && start->cost_as_a_convolution) start->op.reason = batch_one_linear_cause;
    }
  }
}

JointFix shares_without(const std::vector<Step>& steps, const std::set<std::string>& causes) {
  const std::vector<Device> devices =
      place(steps, [&](const std::string& code) { return causes.contains(code); });
  std::map<Device, double> counts;
  std::map<Device, double> costs;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    if (step.goes_with_int32 && causes.contains("int32")) continue;
    ++counts[devices[index]];
    const Cost cost =
        causes.contains(batch_one_linear_cause) ? step.cost_as_a_convolution.value_or(step.cost) : step.cost;
    costs[devices[index]] += devices[index] == Device::ane ? cost.ane : cost.cpu;
  }
  return {.causes = {causes.begin(), causes.end()},
          .ane_percent = shares_of(counts).value_or(DeviceShares()).ane,
          .ane_cost_percent = shares_of(costs).value_or(DeviceShares()).ane};
}

// A cause needs those that lie behind it. If its ops would stay on the CPU even then, it needs all the
// others.
void add_gains(FallbackReason& reason, const std::vector<Step>& steps,
               const std::set<std::string>& every_cause) {
  std::set<std::string> needed = {reason.code};
  const JointFix alone = shares_without(steps, needed);
  reason.ane_percent_if_fixed = alone.ane_percent;
  reason.ane_cost_percent_if_fixed = alone.ane_cost_percent;
  for (const Step& step : steps) {
    if (step.op.reason == reason.code) needed.insert(step.obstacles.begin(), step.obstacles.end());
  }
  const std::vector<Device> devices =
      place(steps, [&](const std::string& code) { return needed.contains(code); });
  bool moves_an_op = false;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    moves_an_op = moves_an_op || (steps[index].op.reason == reason.code && devices[index] == Device::ane);
  }
  if (!moves_an_op) {
    needed = every_cause;
    // A linear layer with one row shows as a cause only once nothing else keeps it on the CPU.
    std::set<std::string> with_convolutions = needed;
    with_convolutions.emplace(batch_one_linear_cause);
    if (shares_without(steps, with_convolutions).ane_percent > shares_without(steps, needed).ane_percent)
      needed = std::move(with_convolutions);
  }
  if (needed.size() == 1) return;
  if (JointFix joint = shares_without(steps, needed); joint.ane_percent > alone.ane_percent)
    reason.together = std::move(joint);
}

void add_origins(FallbackReason& reason, const std::vector<const Step*>& members) {
  constexpr std::size_t most_modules = 20;
  std::vector<std::string> modules;
  for (const Step* step : members) {
    const FallbackOperation& op = step->op;
    if (op.added_by_converter) reason.added_by_converter = reason.added_by_converter.value_or(0) + 1;
    if (op.module && modules.size() < most_modules && std::ranges::count(modules, *op.module) == 0)
      modules.push_back(*op.module);
  }
  if (!modules.empty()) reason.modules = std::move(modules);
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
  advise(reason, cause, members);
  add_origins(reason, members);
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
  std::set<std::string> every_cause;
  for (const Step& step : steps) {
    every_cause.insert(step.obstacles.begin(), step.obstacles.end());
    if (step.op.reason == batch_one_linear_cause) every_cause.insert(*step.op.reason);
    if (step.op.reason) groups[*step.op.reason].push_back(&step);
  }
  std::vector<FallbackReason> reasons;
  for (auto& [code, members] : groups) {
    FallbackReason& reason =
        reasons.emplace_back(describe_group(cause_with_code(code), std::move(members), total_cost));
    if (is_cause(reason) && total_cost > 0 && code != "ane_not_allowed")
      add_gains(reason, steps, every_cause);
  }
  std::ranges::stable_sort(reasons, std::greater(), [](const FallbackReason& reason) {
    return std::pair(reason.cost_percent.value_or(0), reason.count);
  });
  return reasons;
}

std::vector<FallbackReason> reasons_as_reported(const std::vector<Step>& steps) {
  std::map<std::string, FallbackReason> by_code;
  for (const Step& step : steps) {
    const FallbackOperation& op = step.op;
    if (!op.reason) continue;
    FallbackReason& reason = by_code[*op.reason];
    ++reason.op_types[op.type];
    reason.ops.push_back(op.name);
    if (reason.count++ > 0) continue;
    const Cause& cause = cause_with_code(reason.code = *op.reason);
    reason.kind = cause.kind;
    reason.summary =
        op.message ? "Core AI refused it for the ANE." : "It is off the ANE, and Core AI gave no reason.";
    reason.message = op.message.value_or(reason.summary);
    reason.fix = op.message ? "Change the op in the source model, and export it again."
                            : "Mend any refused op first, since one can send a whole graph to the GPU.";
    if (cause.code != "ane_not_allowed") continue;
    reason.message = reason.summary = cause.summary;
    reason.fix = cause.fix;
  }
  std::vector<FallbackReason> reasons;
  std::ranges::move(std::views::values(by_code), std::back_inserter(reasons));
  std::ranges::stable_sort(reasons, {},
                           [](const FallbackReason& one) { return std::pair(one.kind, -one.count); });
  return reasons;
}

std::vector<ModuleFallback> group_by_module(const std::vector<Step>& steps) {
  std::map<std::string, ModuleFallback> by_name;
  double total_cost = 0;
  for (const Step& step : steps) {
    total_cost += cost_as_placed(step);
  }
  for (const Step& step : steps) {
    if (!step.op.module || !step.op.reason) continue;
    ModuleFallback& module = by_name[*step.op.module];
    ++module.count;
    if (total_cost > 0) module.cost_percent += step.cost.cpu / total_cost * 100;
    if (std::ranges::count(module.causes, *step.op.reason) == 0) module.causes.push_back(*step.op.reason);
  }
  std::vector<ModuleFallback> modules;
  for (auto& [name, module] : by_name) {
    modules.emplace_back(std::move(module)).name = name;
  }
  std::ranges::stable_sort(modules, std::greater(), &ModuleFallback::cost_percent);
  return modules;
}

}  // namespace aneprof
