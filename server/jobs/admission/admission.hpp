#pragma once

#include "server/engines/engine_hosts.hpp"
#include "server/fleet/candidates.hpp"
#include "server/jobs/admission/base_finder.hpp"
#include "server/jobs/admission/benchmark_names.hpp"
#include "server/models/fallback_analyser.hpp"
#include "server/models/model_resolver.hpp"
#include "server/store/jobs/job_writer.hpp"

namespace aneprof {

// What admitting a job draws on.
struct AdmissionContext {
  const Limits& limits;
  // A request that sets nothing, with the schema's defaults filled in.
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

// The steps by which each kind of job is admitted. They complete the request as it will be stored, and refuse
// now whatever can be known to fail, rather than after the queue.
class Admission {
 public:
  // Applies the daemon's limits, and finds the machines that suit `choice`.
  Admission(JobRequest request, const MachineChoice& choice, const AdmissionContext& context,
            std::vector<Warning> warnings);

  JobRequest& request() { return request_; }
  const AdmissionContext& context() const { return context_; }
  Candidates& candidates() { return candidates_; }
  const ModelDescription& model() const { return model_.value(); }

  // Every kind takes this step first. It stores a model that comes by path.
  void find_model(ModelNeed need);
  // For a job that runs its model: settles the engine, and checks the inputs.
  void check_run();
  // The same two steps for a second model, which `request` names.
  ModelDescription find_and_check_other(const JobRequest& request);
  // A job that names no benchmark goes by its model's name, unless an unrelated model has that history.
  void settle_benchmark(Claim claim);
  void warn_of_unused(std::string message) {
    warnings_.push_back(make_warning(WarningCode::not_used, std::move(message)));
  }

  // One of these two ends the admission.
  NewJob queued_job(Affinity affinity = Affinity::none) const;
  NewJob ended_job(JobOutcome outcome) const;

 private:
  JobRequest request_;
  const AdmissionContext& context_;
  Candidates candidates_;
  std::vector<Warning> warnings_;
  // The path at which the client found the model.
  std::optional<std::string> origin_;
  std::optional<ModelDescription> model_;
};

}  // namespace aneprof
