#pragma once

#include "core/documents/job_request.hpp"
#include "core/documents/machine.hpp"
#include "core/values/error.hpp"

namespace aneprof {

// Throws engine_unavailable if the job names an engine that is unavailable or unknown. The error gives the
// reason, or suggests the engines that exist.
void require_named_engine(const JobRequest& request, const Machine& machine);
// Returns the engine that the job names, or else the first that takes the format. Throws if that engine does
// not take the job's options.
EngineInfo choose_engine(const JobRequest& request, ModelFormat format, const Machine& machine);

// The defaults include withheld settings, so that a report says why a row has no figures.
std::vector<ComputeUnits> default_compute_units(const EngineInfo& engine);
// Returns the setting of `engine` to compare with another engine's `units`. That is the same setting, unless
// only one of the two engines can run on the Neural Engine alone.
ComputeUnits counterpart_of(ComputeUnits units, const EngineInfo& engine);
std::optional<Failure> reason_not_offered(const EngineInfo& engine, ComputeUnits units);

}  // namespace aneprof
