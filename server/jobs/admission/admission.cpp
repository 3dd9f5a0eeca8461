#include "server/jobs/admission/admission.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/bundle/bundle.hpp"
#include "server/fleet/candidates.hpp"
#include "server/fleet/engine_choice.hpp"
#include "server/jobs/admission/base_finder.hpp"
#include "server/jobs/admission/benchmark_names.hpp"
#include "server/jobs/compare/compare_procedure.hpp"
#include "server/jobs/fallback/fallback_procedure.hpp"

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

// A prediction of fallback needs only the graph, so that kind of job takes a model that cannot run.
ModelDescription find_model(const JobRequest& request, const Facilities& facilities) {
  const ModelReference& reference = request.model;
  const auto named = [&](ModelDescription model) {
    model.name = reference.name.value_or(model.name);
    return model;
  };
  if (reference.path) {
    return named(facilities.intake.add_path_of_one_model(*reference.path, [&](const ModelDescription& model) {
      if (request.kind != JobKind::fallback) require_runnable(named(model));
    }));
  }
  ModelDescription model = named(facilities.models.get(reference.id.value(), request.submitter));
  facilities.models.require_files_of(model);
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

ModelIdentity recorded_base_of(const JobRequest& request, const std::string& model_name,
                               const Facilities& facilities) {
  const std::string project = project_of(request.context);
  const std::string benchmark = benchmark_of(request.context, model_name);
  const BaseReference& base = request.base.value();
  BaseFinder finder(
      facilities.records, facilities.models,
      base.branch ? BaseFinder::Branches{base.branch} : usual_base_branches(facilities.main_branches),
      {base.commit.value()});
  const std::optional<FoundRecord> found = finder.nearest(project, benchmark);
  if (!found) {
    throw Error(
        ErrorCode::not_found,
        "{} has recorded {:?} of project {:?} at commit {:?}. Name the branch that did as `base.branch`, or "
        "give the base by `id` or `path`.",
        base.branch ? fmt::format("No job of {:?}", *base.branch) : "No job of a main branch", benchmark,
        project, *base.commit);
  }
  if (const std::optional<Digest> id = finder.usable_model_of(found->record))
    return {.id = *id, .name = found->record.model.name};
  throw Error(ErrorCode::not_found,
              "The model that {:?} had at commit {:?} was deleted, cleaned up or damaged. Send {} again.",
              benchmark, *base.commit, found->record.model.id.text());
}

// A job that names no benchmark goes by its model's name, unless an unrelated model has that history.
void settle_benchmark(JobRequest& request, const ModelDescription& model,
                      const std::optional<std::string>& origin, Claim claim, const Facilities& facilities,
                      std::vector<Warning>& warnings) {
  if (request.context.benchmark) return;
  const std::string benchmark = benchmark_for_model(facilities.owners, request.context, model, origin, claim);
  if (benchmark == model.name) return;
  request.context.benchmark = benchmark;
  warnings.push_back(make_warning(
      WarningCode::own_history,
      fmt::format(
          "The history {:?} is of another model, so this one's is {:?}. To choose, give --benchmark, or "
          "`context.benchmark` in the request.",
          model.name, benchmark)));
}

// Afterwards the base is a stored model's id and name.
void admit_base(JobRequest& request, const std::string& model_name, Candidates& candidates,
                const Facilities& facilities) {
  constexpr int usual_pairs = 10;
  request.pairs = request.pairs.value_or(usual_pairs);
  BaseReference& base = request.base.value();
  if (base.compute_units && base.compute_units->size() > 1 &&
      base.compute_units->size() != request.compute_units.value_or(std::vector<ComputeUnits>()).size()) {
    throw Error(ErrorCode::invalid_request,
                "`base.compute_units` needs one setting, or one for each of `compute_units`.");
  }
  if (base.commit) {
    const ModelIdentity earlier = recorded_base_of(request, model_name, facilities);
    base.id = earlier.id;
    base.name = base.name.value_or(earlier.name);
  }
  const JobRequest own = request_for_base(request, facilities.machine);
  candidates.keep_passing([&](const Machine& machine) { require_named_engine(own, machine); });
  const ModelDescription model = find_model(own, facilities);
  check_run(own, model, candidates, facilities);
  base = {.id = model.id,
          .name = model.name,
          .engine = base.engine,
          .engine_options = base.engine_options,
          .compute_units = base.compute_units};
}

// Returns the warnings for what a prediction has no use for.
std::vector<Warning> check_prediction(const JobRequest& request) {
  if (!request.shapes.empty()) {
    throw Error(
        ErrorCode::invalid_request,
        "Here fallback can only be predicted, and a prediction is for the model's default shapes. Leave out "
        "`shapes` (--shape), or convert the model with those shapes.");
  }
  std::vector<std::string> unused;
  if (!request.inputs.empty()) unused.emplace_back("inputs");
  if (!texts_of(request.engine_options).empty()) unused.emplace_back("engine_options");
  if (request.cold == true) unused.emplace_back("cold");
  if (request.detailed) unused.emplace_back("detailed");
  if (request.on) unused.emplace_back("on");
  if (unused.empty()) return {};
  return {make_warning(
      WarningCode::not_used,
      fmt::format("The fallback was predicted from the graph, without `{}`.", fmt::join(unused, "` or `")))};
}

void warn_of_what_the_machine_leaves_out(const JobRequest& request, const EngineInfo& engine,
                                         const Facilities& facilities, std::vector<Warning>& warnings) {
  const auto warn = [&](std::string message) {
    warnings.push_back(make_warning(WarningCode::not_used, std::move(message)));
  };
  if (request.kind == JobKind::fallback && request.chip)
    warn("`chip` is only for a prediction, and this fallback was measured on the machine's own chip.");
  if (request.detailed && engine.name != coreml_engine_name)
    warn(fmt::format("`detailed` was taken as `ops`, since the {} engine has no further details.",
                     engine.name));
  if (request.cooldown_s != facilities.defaults.cooldown_s &&
      request.cooldown_s > facilities.limits.max_cooldown_s)
    warn(fmt::format("`cooldown_s` was cut to {}, which is this daemon's --max-cooldown-s.",
                     facilities.limits.max_cooldown_s));
}

}  // namespace

NewJob admit(JobRequest request, const Facilities& facilities, Arrival arrival) {
  std::vector<Warning> warnings = warn_of_unused_fields(request, facilities.defaults, arrival);
  // A path on the client's machine is nobody else's business, so it is not stored.
  const std::optional<std::string> origin = request.model.path ? request.model.path : request.model.origin;
  request.model.origin.reset();
  apply_time_limit(request.timeout_s, "timeout_s", facilities.limits.max_job_s, "--max-job-s");
  apply_time_limit(request.launch_timeout_s, "launch_timeout_s", facilities.limits.max_launch_s,
                   "--max-launch-s");
  if (request.plan_timeout_s)
    request.plan_timeout_s = std::min(*request.plan_timeout_s, facilities.limits.max_launch_s);
  Candidates candidates(request, facilities);
  candidates.keep_passing([&](const Machine& machine) { require_named_engine(request, machine); });
  refuse_foreign_fields(request, arrival);
  for (const auto& [name, source] : request.inputs) {
    if (source.blob) require_blob(facilities.blobs, *source.blob, name);
  }

  const ModelDescription model = find_model(request, facilities);
  const ModelIdentity identity{.id = model.id, .name = model.name};
  request.cold = request.cold.value_or(request.kind == JobKind::profile || request.kind == JobKind::doctor);
  if (request.kind == JobKind::fallback) {
    if (request.engine.value_or(std::string(coreml_engine_name)) != coreml_engine_name ||
        !candidates.keep_measurers_of_fallback(model)) {
      std::ranges::move(check_prediction(request), std::back_inserter(warnings));
      return {.request = request,
              .model = identity,
              .outcome = predict_fallback(request, model, facilities),
              .warnings = warnings};
    }
    request.compute_units = request.compute_units.value_or(std::vector{ComputeUnits::cpu_and_neural_engine});
  }
  const EngineInfo engine = check_run(request, model, candidates, facilities);
  request.warmup_s = request.warmup_s.value_or(default_warmup_s(engine));
  request.accuracy = request.accuracy || request.min_snr_db;
  if (request.accuracy && !request.base) require_a_reference(model);
  warn_of_what_the_machine_leaves_out(request, engine, facilities, warnings);
  if (request.base) {
    if (request.base->commit)
      settle_benchmark(request, model, origin, Claim::look_only, facilities, warnings);
    admit_base(request, model.name, candidates, facilities);
  } else if (request.kind != JobKind::doctor) {
    settle_benchmark(request, model, origin, Claim::keep, facilities, warnings);
  }
  return {.request = request,
          .model = identity,
          .routing = candidates.routing(request, model.name),
          .warnings = warnings};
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
