#pragma once

#include <string>
#include <vector>

#include "clients/cli/client/daemon_client.hpp"

namespace aneprof {

// Returns the values for a request's `on`: the user's choice, or with `--on each-chip` one per online chip.
std::vector<Omittable<MachineChoice>> machine_choices(const JobRequest& request, bool on_each_chip,
                                                      DaemonClient& daemon);

// Returns whether an online machine that suits the choice can ask Core ML for the plan of every model.
bool can_lab_measure_fallback(DaemonClient& daemon, const Omittable<MachineChoice>& choice,
                              const std::vector<ModelDescription>& models);

}  // namespace aneprof
