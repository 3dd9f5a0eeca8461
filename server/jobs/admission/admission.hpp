#pragma once

#include "server/engines/engine_hosts.hpp"
#include "server/fleet/candidates.hpp"
#include "server/jobs/admission/base_finder.hpp"
#include "server/jobs/admission/benchmark_names.hpp"
#include "server/jobs/admission/field_check.hpp"
#include "server/models/fallback_analyser.hpp"
#include "server/models/model_resolver.hpp"
#include "server/store/jobs/job_writer.hpp"

namespace aneprof {

// Holds the dependencies of admitting a job.
struct AdmissionContext {
  const Limits& limits;
  // This request sets no field, and so has the schema's defaults.
  const JobRequest& defaults;
  const Lab& lab;
  const EngineHosts& engines;
  const ModelResolver& models;
  const BaseFinders& bases;
  OwnerStore& owners;
  FallbackAnalyser& fallbacks;
};

// A prediction from the graph can use a model that cannot run, such as one without its weights.
enum class ModelNeed : std::uint8_t { graph, runnable };

// Provides the steps by which each kind of job is admitted. They complete the request as it will be stored,
// and refuse whatever is known to fail before it waits in the queue.
class Admission {
 public:
  // Applies the daemon's limits, and finds the machines that suit `choice`.
  Admission(JobRequest request, const MachineChoice& choice, const AdmissionContext& context, Arrival arrival,
            std::vector<Warning> warnings);

  JobRequest& request() { return request_; }
  const AdmissionContext& context() const { return context_; }
  Arrival arrival() const { return arrival_; }
  Candidates& candidates() { return candidates_; }
  const ModelDescription& model() const { return model_.value(); }

  // Every kind of job takes this step first. It stores a model that is given by path.
  void find_model(ModelNeed need);
  // Chooses the engine and checks the inputs, for a job that runs its model.
  void check_run();
  // Finds a second model that the job runs.
  ModelDescription find_other(const ModelReference& reference) const;
  void check_other(const JobRequest& request, const ModelDescription& other);
  // Finds what the outputs are held against, if the job checks its accuracy.
  void settle_reference();
  // A job that names no benchmark uses its model's name, unless an unrelated model has that history.
  void settle_benchmark(Claim claim);
  void warn_of_unused(std::string message) {
    warnings_.push_back(make_warning(WarningCode::not_used, std::move(message)));
  }

  // Call one of these two functions to end the admission.
  NewJob queued_job(Affinity affinity = Affinity::none) const;
  NewJob ended_job(JobOutcome outcome) const;

 private:
  JobRequest request_;
  const AdmissionContext& context_;
  Arrival arrival_;
  Candidates candidates_;
  std::vector<Warning> warnings_;
  // This is the path at which the client found the model.
  std::optional<std::string> origin_;
  std::optional<ModelDescription> model_;
};

}  // namespace aneprof
