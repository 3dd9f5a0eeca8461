#pragma once

#include "core/protocol/launch.hpp"

namespace aneprof {

// Folds the results of one setting's launches into its measurement.

// The load that compiles, timed or not.
void add_first_load(Measurement& measurement, const LaunchRecord& launch);
void add_warm_launch(Measurement& measurement, LaunchResult launch);
// Once the last warm launch has been added.
void summarise_warm_launches(Measurement& measurement);
void add_plan(Measurement& measurement, std::vector<OperationResult> operations);
// Joins the rows to the plan's ops by name. A row with no op is one that Core ML added, and is not counted.
void add_details(Measurement& measurement, std::vector<OperationResult> rows);

}  // namespace aneprof
