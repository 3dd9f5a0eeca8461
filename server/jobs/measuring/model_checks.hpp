#pragma once

#include "core/documents/job.hpp"
#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// Returns a request for predictions of the job's function and shapes, on this chip.
JobRequest prediction_for(const JobRequest& request, Chip chip);

// Says why the numbers of the model need not or cannot be simulated, or returns nullopt if they are to be.
std::optional<NotChecked> reason_not_to_simulate(const ModelCheck& check, const ModelDescription& model,
                                                 const JobRequest& request, bool by_default);

// Adds the findings of a simulated run of each function. What cannot be run is listed as not checked.
void simulate(ModelCheck& check, const ModelDescription& model, const JobRequest& request, const JobRun& run);

// Checks a model that a job has measured. Returns nothing for a model whose ops are unknown.
Omittable<ModelCheck> check_measured_model(const ModelDescription& model, const JobRequest& request,
                                           const std::vector<Measurement>& measurements, const JobRun& run);

}  // namespace aneprof
