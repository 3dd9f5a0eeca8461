#pragma once

#include <filesystem>
#include <vector>

#include "clients/cli/client/daemon_client.hpp"
#include "clients/cli/terminal/exit_status.hpp"
#include "clients/cli/web/hub_cache.hpp"
#include "core/bundle/local_scan.hpp"

namespace aneprof {

// Sends the file unless the daemon has it.
Digest upload_file(DaemonClient& daemon, const std::filesystem::path& file);

// A prediction reads only the graph, so large files of weights are hashed, and not sent.
enum class Sending : std::uint8_t { whole_model, graph };

ModelDescription upload_model(DaemonClient& daemon, const Bundle& bundle,
                              const std::vector<std::filesystem::path>& files,
                              Sending sending = Sending::whole_model);
ModelList upload_archive(DaemonClient& daemon, const std::filesystem::path& archive);

struct Uploads {
  std::vector<ModelDescription> models;
  ExitStatus status = ExitStatus::fine;
};

// A model that the daemon refuses is reported, and does not stop the others.
Uploads upload_models(DaemonClient& daemon, const LocalModels& found, Sending sending = Sending::whole_model);

// Uploads the one model at that path, or finds the stored one with that id. Throws if there are several.
ModelDescription upload_one_model(DaemonClient& daemon, const std::string& path,
                                  Sending sending = Sending::whole_model);

// Sends the weights that this command withheld, if the check is going to run the model.
ModelDescription ready_for_check(DaemonClient& daemon, const ModelDescription& model,
                                 const JobRequest& request);

// Sends the rest of a model whose weights this command withheld, and returns the whole model's description.
ModelDescription with_its_weights(DaemonClient& daemon, const ModelDescription& model);

}  // namespace aneprof
