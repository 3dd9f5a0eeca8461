#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/documents/job.hpp"

namespace aneprof {

// Renders what coreml-cli prints with --json. The jobs must be of one kind and have results, and fallback
// jobs must list their ops. `paths` gives the path of each job's model.
std::string coreml_cli_json(const std::vector<Job>& jobs, const std::vector<std::string>& paths);

// Renders the same format for fallback predictions that were made without a job.
std::string coreml_cli_json(const Machine& machine, const std::vector<Chip>& chips,
                            const std::function<Fallback(Chip)>& predict);

}  // namespace aneprof
