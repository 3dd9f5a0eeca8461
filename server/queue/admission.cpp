#include "server/queue/admission.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/bundle/bundle.hpp"
#include "server/queue/engine_choice.hpp"
#include "server/queue/fallback_procedure.hpp"

namespace aneprof {
namespace {

void apply_time_limit(Omittable<double>& seconds, std::string_view field, double limit,
                      std::string_view flag) {
  if (seconds.value_or(limit) > limit) {
    throw Error(ErrorCode::invalid_request, "`{}` must be at most {}, which is this daemon's {}.", field,
                limit, flag);
  }
  seconds = seconds.value_or(limit);
}

void require_runnable(const ModelDescription& model) {
  if (model.problems.empty()) return;
  std::vector<std::string> details;
  std::ranges::transform(model.problems, std::back_inserter(details), &Failure::detail);
  throw Error(Error(model.problems.front()).code(), "{}{}: {}", model.name,
              format_of_name(model.name) ? "" : '.' + name_of(model.format), fmt::join(details, " "));
}

void require_a_reference(const ModelDescription& model) {
  const auto can_be_lowered = [](const auto& part) {
    return part.type == "ml_program" || part.type == "non_maximum_suppression" ||
           part.type.starts_with("pipeline");
  };
  if (can_be_lowered(model) &&
      std::ranges::all_of(model.stages.value_or(std::vector<PipelineStage>()), can_be_lowered))
    return;
  throw Error(ErrorCode::unsupported_model,
              "`accuracy` needs an ML Program to compute its reference from, or a pipeline of those, and "
              "{:?} is neither.",
              model.name);
}

}  // namespace

NewJob admit(JobRequest request, const Facilities& facilities) {
  apply_time_limit(request.timeout_s, "timeout_s", facilities.limits.max_job_s, "--max-job-s");
  apply_time_limit(request.launch_timeout_s, "launch_timeout_s", facilities.limits.max_launch_s,
                   "--max-launch-s");
  if (request.plan_timeout_s)
    request.plan_timeout_s = std::min(*request.plan_timeout_s, facilities.limits.max_launch_s);
  require_named_engine(request, facilities.machine);
  const std::map<std::string, std::string> input_files = find_input_files(request, facilities.blobs);

  ModelDescription model = request.model.path ? facilities.intake.add_path_of_one_model(*request.model.path)
                                              : facilities.models.get(request.model.id.value());
  model.name = request.model.name.value_or(model.name);
  const ModelIdentity identity{.id = model.id, .name = model.name};
  request.cold = request.cold.value_or(request.kind != JobKind::fallback);
  if (request.kind == JobKind::fallback) {
    if (request.compute_units && request.compute_units->size() > 1)
      throw Error(ErrorCode::invalid_request, "A fallback job takes one setting as its `compute_units`.");
    if (request.engine == onnxruntime_engine_name || !can_measure_fallback(facilities.machine, model)) {
      return {.request = request, .model = identity, .outcome = predict_fallback(request, model, facilities)};
    }
    request.compute_units = request.compute_units.value_or(std::vector{ComputeUnits::cpu_and_neural_engine});
  }
  require_runnable(model);
  request.accuracy = request.accuracy || request.min_snr_db;
  if (request.accuracy) require_a_reference(model);
  const EngineInfo& engine = choose_engine(request, model.format, facilities.machine);
  request.warmup_s = request.warmup_s.value_or(default_warmup_s(engine));
  if (request.function || !request.shapes.empty() || !request.inputs.empty()) {
    facilities.inspector.check_inputs({.model = model, .job = request, .input_files = input_files});
  }
  return {.request = std::move(request), .model = identity};
}

std::map<std::string, std::string> find_input_files(const JobRequest& request, const BlobStore& blobs) {
  std::map<std::string, std::string> files;
  for (const auto& [name, source] : request.inputs) {
    if (source.blob) files[name] = blobs.path_of(require_blob(blobs, *source.blob, name).digest);
  }
  return files;
}

}  // namespace aneprof
