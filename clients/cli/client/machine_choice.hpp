#pragma once

#include <string>
#include <vector>

#include "clients/cli/client/daemon_client.hpp"

namespace aneprof {

// What to give as `on`: the user's choice, or with `--on each-chip` one for each chip that is online.
std::vector<Omittable<MachineChoice>> machine_choices(const JobRequest& request, bool on_each_chip,
                                                      DaemonClient& daemon);

// Whether a machine that is online, and suits the choice, can ask Core ML for the plan of each model.
bool can_lab_measure_fallback(DaemonClient& daemon, const Omittable<MachineChoice>& choice,
                              const std::vector<ModelDescription>& models);

}  // namespace aneprof
