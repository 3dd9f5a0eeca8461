#include "server/jobs/admission/admission.hpp"

#include <fmt/ranges.h>

#include "server/fleet/engine_choice.hpp"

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

Admission::Admission(JobRequest request, const MachineChoice& choice, const AdmissionContext& context,
                     std::vector<Warning> warnings)
    : request_(std::move(request)),
      context_(context),
      candidates_(choice, context.lab),
      warnings_(std::move(warnings)),
      origin_(request_.model.path ? request_.model.path : request_.model.origin) {
  // A path on the client's machine is private, so it is not stored.
  request_.model.origin.reset();
  const Limits& limits = context.limits;
  apply_time_limit(request_.timeout_s, "timeout_s", limits.max_job_s, "--max-job-s");
  apply_time_limit(request_.launch_timeout_s, "launch_timeout_s", limits.max_launch_s, "--max-launch-s");
  if (request_.plan_timeout_s)
    request_.plan_timeout_s = std::min(*request_.plan_timeout_s, limits.max_launch_s);
  candidates_.keep_passing([&](const Machine& machine) { require_named_engine(request_, machine); });
  context.models.require_input_files(request_);
}

void Admission::find_model(ModelNeed need) {
  model_ = context_.models.find(request_, [need](const ModelDescription& found) {
    if (need == ModelNeed::runnable) require_runnable(found);
  });
}

void Admission::check_run() {
  require_runnable(model());
  const EngineInfo engine = candidates_.settle_engine(request_, model().format);
  context_.models.check_inputs(request_, model());
  const EngineHost& host = context_.engines.of(engine.name);
  request_.warmup_s = request_.warmup_s.value_or(host.default_warmup_s(engine));
  request_.accuracy = request_.accuracy || request_.min_snr_db;
  if (request_.accuracy && !request_.base) require_a_reference(model());
  if (request_.detailed && !host.has_details())
    warn_of_unused(fmt::format("`detailed` was taken as `ops`, since the {} engine has no further details.",
                               engine.name));
  if (request_.cooldown_s != context_.defaults.cooldown_s &&
      request_.cooldown_s > context_.limits.max_cooldown_s)
    warn_of_unused(fmt::format("`cooldown_s` was cut to {}, which is this daemon's --max-cooldown-s.",
                               context_.limits.max_cooldown_s));
}

ModelDescription Admission::find_and_check_other(const JobRequest& request) {
  candidates_.keep_passing([&](const Machine& machine) { require_named_engine(request, machine); });
  ModelDescription other = context_.models.find(request, require_runnable);
  candidates_.settle_engine(request, other.format);
  context_.models.check_inputs(request, other);
  return other;
}

void Admission::settle_benchmark(Claim claim) {
  if (request_.context.benchmark) return;
  const std::string benchmark =
      benchmark_for_model(context_.owners, request_.context, model(), origin_, claim);
  if (benchmark == model().name) return;
  request_.context.benchmark = benchmark;
  warnings_.push_back(make_warning(
      WarningCode::own_history,
      fmt::format(
          "The history {:?} is of another model, so this one's is {:?}. To choose, give --benchmark, or "
          "`context.benchmark` in the request.",
          model().name, benchmark)));
}

NewJob Admission::queued_job(Affinity affinity) const {
  return {.request = request_,
          .model = {.id = model().id, .name = model().name},
          .routing = candidates_.routing(request_.context, model().name, affinity),
          .warnings = warnings_};
}

NewJob Admission::ended_job(JobOutcome outcome) const {
  return {.request = request_,
          .model = {.id = model().id, .name = model().name},
          .outcome = std::move(outcome),
          .warnings = warnings_};
}

}  // namespace aneprof
