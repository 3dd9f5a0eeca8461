#include "clients/cli/client/machine_choice.hpp"

#include <algorithm>
#include <ranges>
#include <set>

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

void read_machine_choice(const std::string& argument, Invocation& invocation) {
  if (argument == "each-chip") {
    invocation.on_each_chip = true;
    return;
  }
  const std::size_t equals = argument.find('=');
  const std::string key = argument.substr(0, equals);
  const std::string value = equals == std::string::npos ? "" : argument.substr(equals + 1);
  if (value.empty() || (key != "chip" && key != "os" && key != "label" && key != "machine")) {
    throw Error(ErrorCode::invalid_request,
                "--on takes chip=m4, os=15.2, label=NAME, machine=NAME or each-chip, and not {:?}.",
                argument);
  }
  Omittable<MachineChoice>& chosen = invocation.request.on;
  MachineChoice& choice = chosen ? *chosen : chosen.emplace();
  if (key == "label") {
    if (!choice.labels) choice.labels.emplace();
    // As in the daemon's --labels.
    for (const auto label : std::views::split(value, ',')) {
      choice.labels->emplace_back(label.begin(), label.end());
    }
    return;
  }
  Omittable<std::string>& name_or_version = key == "os" ? choice.os_version : choice.machine;
  Omittable<std::string>& field = key == "chip" ? choice.chip : name_or_version;
  if (field) throw Error(ErrorCode::invalid_request, "--on has `{}` twice, and a machine has only one.", key);
  field = value;
}

std::vector<Omittable<MachineChoice>> machine_choices(const Invocation& invocation, DaemonClient& daemon) {
  const JobRequest& request = invocation.request;
  if (!invocation.on_each_chip) return {request.on};
  std::set<std::string> chips;
  for (const FleetMachine& machine : online_machines(daemon, request.on)) {
    if (!request.engine || offers_of(machine).contains(engine_trait(*request.engine)))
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
