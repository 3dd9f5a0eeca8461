#include "core/fallback/predicted_steps.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/fallback/cheapest_path.hpp"
#include "core/fallback/support.hpp"

namespace aneprof {
namespace {

Step predict_step(const OpFacts& facts, Chip chip) {
  Support support = judge_support(facts, chip);
  // The converter keeps some ops, such as lstm, in float32 in a float16 model. A rewrite would use float16.
  if (!support.causes.empty() && support.causes.front() == "unsupported_op" && facts.input("x").was_float16)
    std::erase(support.causes, "float32");
  Step step{.op = {.name = facts.operation->name(), .type = facts.type()},
            .cost = estimate_cost(facts),
            .obstacles = std::move(support.causes)};
  if (!facts.stage.empty()) step.op.stage = facts.stage;
  if (support.rule == nullptr) {
    step.obstacles = {"no_evidence"};
  } else {
    step.op.ane_supported = step.obstacles.empty();
    step.op.confidence = support.confidence;
    step.evidence = support.rule->evidence;
  }
  if (support.message) step.op.message = *support.message;
  if (!step.obstacles.empty()) step.op.reason = step.obstacles.front();
  if (step.obstacles.size() > 1)
    step.op.further_causes.emplace(step.obstacles.begin() + 1, step.obstacles.end());
  return step;
}

}  // namespace

std::vector<Step> predict_steps(const std::vector<OpFacts>& ops, Chip chip) {
  std::vector<Step> steps;
  steps.reserve(ops.size());
  for (const OpFacts& facts : ops) {
    Step step = predict_step(facts, chip);
    if (facts.parent) std::ranges::copy(steps[*facts.parent].obstacles, std::back_inserter(step.obstacles));
    steps.push_back(std::move(step));
  }
  const std::vector<Device> devices = place(steps, [](const std::string& /*code*/) { return false; });
  for (std::size_t index = 0; index < steps.size(); ++index) {
    steps[index].op.device = devices[index];
  }
  return steps;
}

std::vector<Device> place(const std::vector<Step>& steps,
                          const std::function<bool(const std::string&)>& is_fixed) {
  std::vector<PathStep> path;
  path.reserve(steps.size());
  for (const Step& step : steps) {
    path.push_back({.cpu_ms = step.cost.cpu,
                    .ane_ms = std::ranges::all_of(step.obstacles, std::cref(is_fixed))
                                  ? std::optional(step.cost.ane)
                                  : std::nullopt});
  }
  return cheapest_path(path);
}

}  // namespace aneprof
