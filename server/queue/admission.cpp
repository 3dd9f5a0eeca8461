#include "server/queue/admission.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/bundle/bundle.hpp"
#include "server/queue/candidates.hpp"
#include "server/queue/compare_procedure.hpp"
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

ModelDescription find_model(const ModelReference& reference, const Facilities& facilities) {
  ModelDescription model = reference.path ? facilities.intake.add_path_of_one_model(*reference.path)
                                          : facilities.models.get(reference.id.value());
  model.name = reference.name.value_or(model.name);
  return model;
}

// Returns the engine that would run it.
EngineInfo check_run(const JobRequest& request, const ModelDescription& model, Candidates& candidates,
                     const Facilities& facilities) {
  require_runnable(model);
  EngineInfo engine = candidates.settle_engine(request, model.format);
  if (request.function || !request.shapes.empty() || !request.inputs.empty() ||
      model.format == ModelFormat::mlir) {
    const std::vector<LocalFile> inputs = fetch_input_files(request, facilities.blobs);
    facilities.inspector.check_inputs(
        {.model = model, .job = request, .input_files = find_input_files(request, facilities.blobs)});
  }
  return engine;
}

// The model that this benchmark was last measured with at that commit.
ModelIdentity model_at_commit(const JobRequest& request, const std::string& model_name,
                              const JobReader& jobs) {
  const std::string project = project_of(request.context);
  const std::string benchmark = benchmark_of(request.context, model_name);
  const std::string& commit = request.base.value().commit.value();
  if (const std::optional<ModelIdentity> found = jobs.model_at(project, benchmark, commit)) return *found;
  throw Error(ErrorCode::not_found,
              "No job has measured {:?} of project {:?} at commit {:?}. Give the base by `id` or `path`.",
              benchmark, project, commit);
}

// Afterwards the base is a stored model's id and name.
void admit_base(JobRequest& request, const std::string& model_name, Candidates& candidates,
                const Facilities& facilities, const JobReader& jobs) {
  constexpr int usual_pairs = 10;
  request.pairs = request.pairs.value_or(usual_pairs);
  BaseReference& base = request.base.value();
  if (base.compute_units && base.compute_units->size() > 1 &&
      base.compute_units->size() != request.compute_units.value_or(std::vector<ComputeUnits>()).size()) {
    throw Error(ErrorCode::invalid_request,
                "`base.compute_units` needs one setting, or one for each of `compute_units`.");
  }
  if (base.commit) {
    const ModelIdentity earlier = model_at_commit(request, model_name, jobs);
    base.id = earlier.id;
    base.name = base.name.value_or(earlier.name);
  }
  const JobRequest own = request_for_base(request, facilities.machine);
  candidates.keep_passing([&](const Machine& machine) { require_named_engine(own, machine); });
  const ModelDescription model = find_model(own.model, facilities);
  check_run(own, model, candidates, facilities);
  base = {.id = model.id,
          .name = model.name,
          .engine = base.engine,
          .engine_options = base.engine_options,
          .compute_units = base.compute_units};
}

void require_own_fields(const JobRequest& request) {
  const bool compares = request.kind == JobKind::compare;
  if (compares != request.base.has_value())
    throw Error(ErrorCode::invalid_request, "`base` and the `kind` \"compare\" go together. Add {}.",
                compares ? R"("base": {"id": …}, the model before the change)" : R"("kind": "compare")");
  if (compares && (request.cold == true || request.min_snr_db || request.save_outputs)) {
    throw Error(ErrorCode::invalid_request,
                "A compare job takes none of `cold`, `min_snr_db` and `save_outputs`. Its `accuracy` holds "
                "the candidate's outputs against the base's.");
  }
  if (request.kind == JobKind::fallback && request.compute_units && request.compute_units->size() > 1) {
    throw Error(ErrorCode::invalid_request, "A fallback job takes one setting as its `compute_units`.");
  }
}

}  // namespace

NewJob admit(JobRequest request, const Facilities& facilities, const JobReader& jobs) {
  apply_time_limit(request.timeout_s, "timeout_s", facilities.limits.max_job_s, "--max-job-s");
  apply_time_limit(request.launch_timeout_s, "launch_timeout_s", facilities.limits.max_launch_s,
                   "--max-launch-s");
  if (request.plan_timeout_s)
    request.plan_timeout_s = std::min(*request.plan_timeout_s, facilities.limits.max_launch_s);
  Candidates candidates(request, facilities);
  candidates.keep_passing([&](const Machine& machine) { require_named_engine(request, machine); });
  require_own_fields(request);
  for (const auto& [name, source] : request.inputs) {
    if (source.blob) require_blob(facilities.blobs, *source.blob, name);
  }

  const ModelDescription model = find_model(request.model, facilities);
  const ModelIdentity identity{.id = model.id, .name = model.name};
  request.cold = request.cold.value_or(request.kind == JobKind::profile || request.kind == JobKind::doctor);
  if (request.kind == JobKind::fallback) {
    if (request.engine.value_or(std::string(coreml_engine_name)) != coreml_engine_name ||
        !candidates.keep_measurers_of_fallback(model)) {
      return {.request = request, .model = identity, .outcome = predict_fallback(request, model, facilities)};
    }
    request.compute_units = request.compute_units.value_or(std::vector{ComputeUnits::cpu_and_neural_engine});
  }
  const EngineInfo engine = check_run(request, model, candidates, facilities);
  request.warmup_s = request.warmup_s.value_or(default_warmup_s(engine));
  request.accuracy = request.accuracy || request.min_snr_db;
  if (request.accuracy && !request.base) require_a_reference(model);
  if (request.base) admit_base(request, model.name, candidates, facilities, jobs);
  return {.request = request, .model = identity, .routing = candidates.routing(request, model.name)};
}

std::vector<LocalFile> fetch_input_files(const JobRequest& request, const BlobStore& blobs) {
  std::vector<LocalFile> files;
  for (const auto& [name, source] : request.inputs) {
    if (source.blob) files.push_back(blobs.fetch(require_blob(blobs, *source.blob, name).digest));
  }
  return files;
}

std::map<std::string, std::string> find_input_files(const JobRequest& request, const BlobStore& blobs) {
  std::map<std::string, std::string> files;
  for (const auto& [name, source] : request.inputs) {
    if (source.blob) files[name] = blobs.fetch(*source.blob).path;
  }
  return files;
}

}  // namespace aneprof
