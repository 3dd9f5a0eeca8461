#pragma once

#include "core/documents/job_request.hpp"
#include "core/documents/machine.hpp"
#include "core/values/error.hpp"

namespace aneprof {

// Throws engine_unavailable, with the reason or the engines that there are, if the job names one that cannot
// be had.
void require_named_engine(const JobRequest& request, const Machine& machine);
// The one that the job names, or else the first that takes the format. Throws if it does not take the job's
// options.
const EngineInfo& choose_engine(const JobRequest& request, ModelFormat format, const Machine& machine);

// These include the settings that are withheld, so that a report says why a row has no figures.
std::vector<ComputeUnits> default_compute_units(const EngineInfo& engine);
// The same setting, unless one of two engines has the Neural Engine alone and the other does not.
ComputeUnits counterpart_of(ComputeUnits units, const EngineInfo& engine);
std::optional<Failure> reason_not_offered(const EngineInfo& engine, ComputeUnits units);

}  // namespace aneprof
