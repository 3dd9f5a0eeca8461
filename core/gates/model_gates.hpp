#pragma once

#include <string>
#include <vector>

#include "core/documents/job.hpp"

namespace aneprof {

// These gates judge what a change did to the model, apart from its speed.

// Returns the gates of a comparison that names none.
std::vector<std::string> default_gates(const ModelDescription& base, const ModelDescription& candidate,
                                       bool is_in_a_suite);

// `name` is `outputs`, `placement` or `interface`. `gaps` say what the comparison left out.
Gate gate_of_the_model(const std::string& name, const JobResult& result, const JobRequest& request,
                       const std::vector<std::string>& gaps);

Gate interface_gate_of(const ModelDiff& diff);

// Returns whether both sides of a comparison had the same engine, options and compute units.
bool ran_alike(const JobResult& result);

// Returns whether the fallback rules can predict where the model's ops run.
bool has_predictable_ops(const ModelDescription& model);

}  // namespace aneprof
