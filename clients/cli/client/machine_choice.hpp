#pragma once

#include <string>
#include <vector>

#include "clients/cli/flags/invocation.hpp"

namespace aneprof {

// Takes one argument of --on.
void read_machine_choice(const std::string& argument, Invocation& invocation);

// What to give as `on`: the user's choice, or with `--on each-chip` one for each chip that is online.
std::vector<Omittable<MachineChoice>> machine_choices(const Invocation& invocation, DaemonClient& daemon);

// Whether a machine that is online, and suits the choice, can ask Core ML for the plan of each model.
bool can_lab_measure_fallback(DaemonClient& daemon, const Omittable<MachineChoice>& choice,
                              const std::vector<ModelDescription>& models);

}  // namespace aneprof
