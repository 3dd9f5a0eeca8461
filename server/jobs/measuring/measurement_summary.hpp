#pragma once

#include "core/protocol/launch.hpp"

namespace aneprof {

// These functions fold the results of one setting's launches into its measurement.

// The first load is the launch that compiles, whether or not it is timed.
void add_first_load(Measurement& measurement, const LaunchRecord& launch);
void add_warm_launch(Measurement& measurement, LaunchResult launch);
// Call this after the last warm launch has been added.
void summarise_warm_launches(Measurement& measurement);
void add_plan(Measurement& measurement, LaunchResult plan);
// Joins the rows to the plan's ops by name. A row with no op is one that Core ML added, and is not counted.
void add_details(Measurement& measurement, std::vector<OperationResult> rows);

}  // namespace aneprof
