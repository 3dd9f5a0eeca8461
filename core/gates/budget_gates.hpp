#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/documents/job.hpp"

namespace aneprof {

// A budget is a limit that a model must keep on its own, without any base.

// Returns whether the request has a budget, which includes `min_snr_db`.
bool has_budgets(const JobRequest& request);

// Returns a gate for each budget, named like its field. That of `min_snr_db` is called `accuracy`.
std::vector<Gate> budget_gates_of(const JobRequest& request, const JobResult& result);

// Sets a profile's `gates`, if it has budgets.
void settle_budgets(JobResult& result, const JobRequest& request);

// Says why the model was not measured at the upper bound of its ranges, if it should have been and was not.
std::optional<std::string> gap_at_the_upper_bound(const JobResult& result);

// Returns the names of the fields that hold the budgets, apart from `min_snr_db`.
std::vector<std::string> budget_names();

}  // namespace aneprof
