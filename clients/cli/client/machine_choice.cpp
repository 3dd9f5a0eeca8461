#include "clients/cli/client/machine_choice.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "core/fleet/traits.hpp"

namespace aneprof {
namespace {

std::vector<FleetMachine> online_machines(DaemonClient& daemon, const Omittable<MachineChoice>& choice) {
  std::vector<FleetMachine> machines = daemon.list_machines().machines;
  std::erase_if(machines, [&](const FleetMachine& machine) {
    return !machine.is_online() || !suits(machine, choice.value_or(MachineChoice()));
  });
  return machines;
}

}  // namespace

std::vector<Omittable<MachineChoice>> machine_choices(const JobRequest& request, bool on_each_chip,
                                                      DaemonClient& daemon) {
  if (!on_each_chip) return {request.on};
  std::set<std::string> chips;
  for (const FleetMachine& machine : online_machines(daemon, request.on)) {
    if (!request.engine || offers_of(machine).contains(Trait(TraitKind::engine, *request.engine)))
      chips.insert(machine.chip);
  }
  if (chips.empty()) {
    throw Error(
        ErrorCode::no_machine,
        "--on each-chip found no machine that is online and suits the job. `aneprof machines` lists them.");
  }
  std::vector<Omittable<MachineChoice>> choices;
  for (const std::string& chip : chips) {
    MachineChoice choice = request.on.value_or(MachineChoice());
    choice.chip = chip;
    choices.emplace_back(std::move(choice));
  }
  return choices;
}

bool can_lab_measure_fallback(DaemonClient& daemon, const Omittable<MachineChoice>& choice,
                              const std::vector<ModelDescription>& models) {
  return std::ranges::any_of(online_machines(daemon, choice), [&](const FleetMachine& machine) {
    return std::ranges::all_of(models, [&](const ModelDescription& model) {
      return can_measure_fallback({.engines = machine.engines}, model);
    });
  });
}

}  // namespace aneprof
