#pragma once

#include <filesystem>

#include "clients/cli/client/daemon_client.hpp"

namespace aneprof {

void make_outputs_directory(const std::filesystem::path& directory);

// Chooses the subfolders for output files. A job with several settings always gets a subfolder for each.
struct OutputFolders {
  bool per_model = false;
  bool per_shape = false;
  bool per_chip = false;
};

// Writes <output name>.npy, under a folder for the model if `per_model`, and for the setting if the job has
// several.
void save_outputs(DaemonClient& daemon, const std::vector<Job>& jobs, const std::filesystem::path& directory,
                  OutputFolders folders);

}  // namespace aneprof
