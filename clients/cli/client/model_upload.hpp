#pragma once

#include <filesystem>
#include <vector>

#include "clients/cli/client/daemon_client.hpp"
#include "clients/cli/terminal/exit_status.hpp"
#include "core/bundle/local_scan.hpp"

namespace aneprof {

// Sends the file unless the daemon has it.
Digest upload_file(DaemonClient& daemon, const std::filesystem::path& file);

ModelDescription upload_model(DaemonClient& daemon, const Bundle& bundle,
                              const std::vector<std::filesystem::path>& files);
ModelList upload_archive(DaemonClient& daemon, const std::filesystem::path& archive);

struct Uploads {
  std::vector<ModelDescription> models;
  ExitStatus status = ExitStatus::fine;
};

// A model that the daemon refuses is reported, and does not stop the others.
Uploads upload_models(DaemonClient& daemon, const LocalModels& found);

// Uploads the one model at that path, or finds the stored one with that id. Throws if there are several.
ModelDescription upload_one_model(DaemonClient& daemon, const std::string& path);

}  // namespace aneprof
