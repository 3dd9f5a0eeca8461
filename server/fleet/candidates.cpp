#include "server/fleet/candidates.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "server/fleet/engine_choice.hpp"

namespace aneprof {
namespace {

bool offers_core_ml(const FleetMachine& machine) {
  const auto engine = std::ranges::find(machine.engines, coreml_engine_name, &EngineInfo::name);
  return engine != machine.engines.end() && engine->available;
}

// A doctor examines the machine that was asked, unless it is told another.
MachineChoice choice_of(const JobRequest& request, const Facilities& facilities) {
  if (request.on) return *request.on;
  if (request.kind != JobKind::doctor || !facilities.has_worker || !facilities.machines.is_fleet()) return {};
  return {.machine = facilities.machine.name};
}

}  // namespace

Candidates::Candidates(const JobRequest& request, const Facilities& facilities)
    : is_fleet_(facilities.machines.is_fleet()) {
  const MachineChoice choice = choice_of(request, facilities);
  needs_ = needs_of(choice);
  std::vector<FleetMachine> fleet = facilities.machines.list();
  std::ranges::stable_sort(fleet, std::greater(), [](const FleetMachine& machine) {
    return std::pair(machine.is_online(), offers_core_ml(machine));
  });
  for (FleetMachine& machine : fleet) {
    if (!suits(machine, choice)) continue;
    candidates_.push_back({.machine = {.name = machine.name, .engines = std::move(machine.engines)},
                           .is_online = machine.is_online()});
  }
  if (candidates_.empty() && !needs_.empty()) {
    throw Error(ErrorCode::no_machine,
                "No machine has {}. `aneprof machines` and GET /v1/machines list them.",
                fmt::join(needs_, " and "));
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
  // A prediction now is better than a wait for a Mac that is off.
  if (best == candidates_.end() || best->is_online != candidates_.front().is_online) return false;
  std::erase_if(candidates_, cannot);
  if (is_fleet_) needs_.insert(neural_engine_trait);
  return true;
}

EngineInfo Candidates::settle_engine(const JobRequest& request, ModelFormat format) {
  if (candidates_.empty())
    throw Error(ErrorCode::no_machine, "The lab has no machine yet. Start a daemon without --no-worker.");
  keep_passing([&](const Machine& machine) { choose_engine(request, format, machine); });
  EngineInfo engine = choose_engine(request, format, candidates_.front().machine);
  std::erase_if(candidates_, [&](const Candidate& candidate) {
    return choose_engine(request, format, candidate.machine).name != engine.name;
  });
  // A machine that stands alone fails a job that it can no longer run, where a fleet leaves it to another.
  if (is_fleet_)
    needs_.insert(request.engine ? engine_trait(engine.name) : default_engine_trait(engine.name, format));
  return engine;
}

Routing Candidates::routing(const JobRequest& request, const std::string& model_name) const {
  const JobContext& context = request.context;
  Routing routing{
      .needs = needs_, .project = project_of(context), .benchmark = benchmark_of(context, model_name)};
  // A comparison brings its own base, and so may run anywhere.
  if (is_fleet_ && request.kind == JobKind::profile)
    routing.loyalty =
        context.project || context.benchmark || context.commit ? Loyalty::strict : Loyalty::loose;
  return routing;
}

}  // namespace aneprof
