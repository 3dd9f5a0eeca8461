#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "clients/cli/client/daemon_client.hpp"

namespace aneprof {

// Says where a job's real samples and its expected outputs are, as the user typed it.
struct AccuracySources {
  // Each is "self", a model, a dataset's folder, an output's NAME=FILE.npy, or the only output's FILE.npy.
  std::vector<std::string> references;
  // This is a folder, or the id of a job whose samples are taken.
  std::optional<std::string> dataset;
  // Relative paths start from here.
  std::filesystem::path folder;

  bool is_empty() const { return references.empty() && !dataset; }
};

// Uploads what the sources name, and sets the request's `reference` and `dataset`.
void add_accuracy_sources(JobRequest& request, const AccuracySources& sources, const ModelDescription& model,
                          DaemonClient& daemon);

}  // namespace aneprof
