#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/documents/job.hpp"

namespace aneprof {

// What coreml-cli prints with --json, for jobs of one kind that have answers. `paths` says where each job's
// model was. Fallback jobs must list their ops.
std::string coreml_cli_json(const std::vector<Job>& jobs, const std::vector<std::string>& paths);

// The same for predictions that no job made.
std::string coreml_cli_json(const Machine& machine, const std::vector<Chip>& chips,
                            const std::function<Fallback(Chip)>& predict);

}  // namespace aneprof
