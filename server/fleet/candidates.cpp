#include "server/fleet/candidates.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/tools/python_tools.hpp"
#include "server/fleet/engine_choice.hpp"

namespace aneprof {
namespace {

bool offers_core_ml(const FleetMachine& machine) {
  const auto engine = std::ranges::find(machine.engines, coreml_engine_name, &EngineInfo::name);
  return engine != machine.engines.end() && engine->available;
}

}  // namespace

Candidates::Candidates(const MachineChoice& choice, const Lab& lab) : lab_(lab), needs_(needs_of(choice)) {
  std::vector<FleetMachine> fleet = lab.machines().list();
  std::ranges::stable_sort(fleet, std::greater(), [](const FleetMachine& machine) {
    return std::pair(machine.is_online(), offers_core_ml(machine));
  });
  for (FleetMachine& machine : fleet) {
    if (!suits(machine, choice)) continue;
    candidates_.push_back({.machine = {.name = machine.name,
                                       .engines = std::move(machine.engines),
                                       .tools = std::move(machine.tools)},
                           .is_online = machine.is_online()});
  }
  if (candidates_.empty() && !needs_.empty()) {
    throw Error(ErrorCode::no_machine,
                "No machine has {}. `aneprof machines` and GET /v1/machines list them.", traits_text(needs_));
  }
}

void Candidates::keep_passing(const std::function<void(const Machine&)>& check) {
  std::optional<Failure> first_refusal;
  std::erase_if(candidates_, [&](const Candidate& candidate) {
    try {
      check(candidate.machine);
      return false;
    } catch (const Error& error) {
      if (!first_refusal) first_refusal = to_failure(error);
      return true;
    }
  });
  if (candidates_.empty() && first_refusal) throw Error(*first_refusal);
}

bool Candidates::keep_measurers_of_fallback(const ModelDescription& model) {
  const auto cannot = [&](const Candidate& candidate) {
    return !can_measure_fallback(candidate.machine, model);
  };
  const auto best = std::ranges::find_if_not(candidates_, cannot);
  // An immediate prediction is better than waiting for a Mac that is offline.
  if (best == candidates_.end() || best->is_online != candidates_.front().is_online) return false;
  std::erase_if(candidates_, cannot);
  implied_needs_.emplace(TraitKind::neural_engine);
  return true;
}

bool Candidates::keep_runners_of(std::string_view engine) {
  const auto lacks_it = [&](const Candidate& candidate) {
    return std::ranges::none_of(candidate.machine.engines,
                                [&](const EngineInfo& one) { return one.name == engine && one.available; });
  };
  if (std::ranges::all_of(candidates_, lacks_it)) return false;
  std::erase_if(candidates_, lacks_it);
  return true;
}

void Candidates::keep_holders_of(PythonTool tool) {
  keep_passing([&](const Machine& machine) {
    const std::vector<ToolInfo> tools = machine.tools.value_or(std::vector<ToolInfo>());
    const auto found = std::ranges::find(tools, name_of(tool), &ToolInfo::name);
    require_installed(found == tools.end() ? ToolInfo{.name = name_of(tool)} : *found);
  });
  implied_needs_.emplace(TraitKind::tool, name_of(tool));
}

EngineInfo Candidates::settle_engine(const JobRequest& request, ModelFormat format) {
  if (candidates_.empty())
    throw Error(ErrorCode::no_machine, "The lab has no machine yet. Start a daemon without --no-worker.");
  keep_passing([&](const Machine& machine) { choose_engine(request, format, machine); });
  EngineInfo engine = choose_engine(request, format, candidates_.front().machine);
  std::erase_if(candidates_, [&](const Candidate& candidate) {
    return choose_engine(request, format, candidate.machine).name != engine.name;
  });
  implied_needs_.insert(request.engine ? Trait(TraitKind::engine, engine.name)
                                       : default_engine_trait(engine.name, format));
  return engine;
}

Routing Candidates::routing(const JobContext& context, const std::string& model_name,
                            Affinity affinity) const {
  return lab_.routing_for({.needs = needs_,
                           .affinity = affinity,
                           .project = project_of(context),
                           .benchmark = benchmark_of(context, model_name)},
                          implied_needs_);
}

}  // namespace aneprof
