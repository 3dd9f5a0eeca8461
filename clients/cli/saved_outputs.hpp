#pragma once

#include <filesystem>

#include "clients/cli/daemon_client.hpp"

namespace aneprof {

void make_outputs_directory(const std::filesystem::path& directory);

// Writes <output name>.npy, under a folder for the model if `per_model`, and for the setting if the job has
// several.
void save_outputs(DaemonClient& daemon, const std::vector<Job>& jobs, const std::filesystem::path& directory,
                  bool per_model);

}  // namespace aneprof
