#include "server/jobs/admission/admission.hpp"

#include <fmt/ranges.h>

#include "core/diff/other_model.hpp"
#include "core/diff/upper_bound.hpp"
#include "core/gates/budget_gates.hpp"
#include "core/gates/model_gates.hpp"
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

// The fallback rules and the lowering to ONNX know the same kinds of model.
void require_a_reference(const ModelDescription& model) {
  if (has_predictable_ops(model)) return;
  throw Error(ErrorCode::unsupported_model,
              "`accuracy` needs an ML Program to compute its reference from, or a pipeline of those, and "
              "{:?} is neither. Give another model as `reference`, or expected outputs in `dataset`.",
              model.name);
}

}  // namespace

Admission::Admission(JobRequest request, const MachineChoice& choice, const AdmissionContext& context,
                     Arrival arrival, std::vector<Warning> warnings)
    : request_(std::move(request)),
      context_(context),
      arrival_(arrival),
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
  std::ranges::copy_if(model().warnings, std::back_inserter(warnings_), [](const Warning& one) {
    return one.code == name_of(WarningCode::outside_partitions);
  });
}

void Admission::check_run() {
  require_runnable(model());
  const EngineInfo engine = candidates_.settle_engine(request_, model().format);
  context_.models.check_inputs(request_, model());
  const EngineHost& host = context_.engines.of(engine.name);
  request_.warmup_s = request_.warmup_s.value_or(host.default_warmup_s(engine));
  if (request_.kind == JobKind::profile || request_.kind == JobKind::compare) {
    JobRequest wanted = request_;
    wanted.upper_bound = true;
    if (!request_.upper_bound && !upper_bound_shapes(model(), wanted).empty()) request_.upper_bound = true;
  }
  if (request_.upper_bound == true && upper_bound_shapes(model(), request_).empty())
    warn_of_unused("`upper_bound` was not used, since no range is left at its lower bound.");
  if (request_.detailed && !host.has_details())
    warn_of_unused(fmt::format("`detailed` was taken as `ops`, since the {} engine has no further details.",
                               engine.name));
  if (request_.cooldown_s != context_.defaults.cooldown_s &&
      request_.cooldown_s > context_.limits.max_cooldown_s)
    warn_of_unused(fmt::format("`cooldown_s` was cut to {}, which is this daemon's --max-cooldown-s.",
                               context_.limits.max_cooldown_s));
}

ModelDescription Admission::find_other(const ModelReference& reference) const {
  return context_.models.find({.model = reference, .submitter = request_.submitter}, require_runnable);
}

void Admission::check_other(const JobRequest& request, const ModelDescription& other) {
  candidates_.keep_passing([&](const Machine& machine) { require_named_engine(request, machine); });
  candidates_.settle_engine(request, other.format);
  context_.models.check_inputs(request, other);
}

void Admission::settle_reference() {
  const bool has_outputs = has_expected_outputs(request_);
  if (has_outputs && request_.reference)
    throw Error(ErrorCode::invalid_request,
                "The expected outputs come from `reference` or from `dataset`. Give only one of those.");
  const bool has_other_model = request_.reference && !request_.reference->self;
  // Whoever gives the right outputs wants to know if the model misses them.
  if (has_outputs || has_other_model) request_.min_snr_db = request_.min_snr_db.value_or(usual_least_snr_db);
  const bool has_only_that_use = request_.dataset && !request_.base && arrival_ != Arrival::in_a_suite;
  const bool is_checked =
      request_.min_snr_db || request_.reference || has_only_that_use || (request_.accuracy && !request_.base);
  request_.accuracy = request_.accuracy || is_checked;
  if (!is_checked || has_outputs) return;
  if (!has_other_model) {
    require_a_reference(model());
    return;
  }
  AccuracyReference& reference = request_.reference.value();
  const ModelDescription other =
      find_other({.id = reference.id, .path = reference.path, .name = reference.name});
  if (!has_predictable_ops(other) && other.format != ModelFormat::onnx)
    throw Error(
        ErrorCode::unsupported_model,
        "A `reference` is run in float32, which takes an ML Program or an ONNX model, and {:?} is neither.",
        other.name);
  context_.models.check_inputs(request_for_reference(request_, other), other);
  reference = {.id = other.id, .name = other.name};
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
