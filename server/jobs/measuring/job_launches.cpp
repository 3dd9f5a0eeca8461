#include "server/jobs/measuring/job_launches.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "server/jobs/measuring/measurement_doubts.hpp"
#include "server/store/jobs/job_endings.hpp"

namespace aneprof {
namespace {

bool is_timeout(const Failure& failure) {
  return failure.is(ErrorCode::timeout) || failure.is(ErrorCode::launch_timeout);
}

bool ends_the_job(const Failure& failure) {
  return failure.is(ErrorCode::canceled) || failure.is(ErrorCode::timeout) ||
         failure.is(ErrorCode::shutting_down);
}

// Asking for a plan is a load too.
bool is_loading(Stage stage) {
  return stage == Stage::load || stage == Stage::plan;
}

bool leaves_the_compiler_working(const Failure& failure, ComputeUnits units) {
  return is_loading(enum_named<Stage>(failure.stage.value_or("")).value_or(Stage::start)) &&
         (is_timeout(failure) || (ends_the_job(failure) && allows_neural_engine(units)));
}

class RecompiledContender : public Contender {
 public:
  explicit RecompiledContender(std::unique_ptr<Contender> contender) : contender_(std::move(contender)) {}

  void take_turn() override { contender_->take_turn(); }

  LaunchResult finish() override {
    LaunchResult result = contender_->finish();
    note_recompiled(result);
    return result;
  }

 private:
  std::unique_ptr<Contender> contender_;
};

}  // namespace

JobLaunches::JobLaunches(const Job& job, const Facilities& facilities, const JobControl& control)
    : job_(job), facilities_(facilities), control_(control), cache_(facilities.coreml_storage) {
  if (facilities.coreml_storage.folders()) keep_mac_awake();
}

LaunchResult JobLaunches::launch(LaunchRequest request, LaunchKind kind, Measurement& measurement,
                                 Turn turn) try {
  request.kind = kind;
  const LaunchControl control = control_for(request, measurement, turn);
  if (request.engine != coreml_engine_name) {
    return request.compute_units == ComputeUnits::neural_engine
               ? launch_watching_the_compiler(request, control)
               : facilities_.launcher.launch(request, control);
  }
  cache_.before_a_load();
  LaunchResult result = launch_watching_the_compiler(request, control);
  if (kind == LaunchKind::cold || kind == LaunchKind::prime) cache_.note_first_load();
  if (kind == LaunchKind::warm && cache_.has_compiled_again()) note_recompiled(result);
  return result;
} catch (const LaunchError& error) {
  note_failure(error.failure());
  throw;
}

std::unique_ptr<Contender> JobLaunches::launch_contender(LaunchRequest request, Measurement& measurement,
                                                         Turn turn) {
  request.kind = LaunchKind::turns;
  cache_.before_a_load();
  auto contender = facilities_.launcher.launch_contender(request, control_for(request, measurement, turn));
  if (cache_.has_compiled_again()) return std::make_unique<RecompiledContender>(std::move(contender));
  return contender;
}

void JobLaunches::note_failure(const Failure& failure) {
  if (ends_the_job(failure)) stop_ = failure;
}

void JobLaunches::cool_down(Measurement& measurement) try {
  const double allowed_s = std::min(job_.request.cooldown_s.value_or(0), facilities_.limits.max_cooldown_s);
  if (allowed_s <= 0) return;
  const double left_s = std::max(0.0, allowed_s - cooled_s_);
  const LaunchRequest request{
      .kind = LaunchKind::settle, .job = {.cooldown_s = left_s}, .compute_units = measurement.compute_units};
  LaunchControl control = control_for(request, measurement, {});
  control.timeout_s += left_s;
  // Waiting for others is no part of the job's own time, as the queue is not.
  control.check_still_wanted = [this] {
    if (control_.is_canceled()) throw Error(cancellation());
  };
  const Cooldown cooldown = facilities_.launcher.launch(request, control).cooldown.value();
  cooled_s_ += cooldown.waited_s;
  note_cooldown(measurement, cooldown);
} catch (const LaunchError& error) {
  note_failure(error.failure());
  throw;
}

LaunchControl JobLaunches::control_for(const LaunchRequest& request, Measurement& measurement,
                                       Turn turn) const {
  const ComputeUnits units = request.compute_units;
  const auto announce = [this, units, turn, kind = request.kind](Stage stage) {
    control_.on_progress({.compute_units = units,
                          .launch = name_of(kind),
                          .launch_number = turn.number,
                          .launch_count = turn.count,
                          .stage = name_of(stage),
                          .since = Timestamp::now()});
  };
  const bool has_own_limit = job_.request.plan_timeout_s &&
                             (request.kind == LaunchKind::plan || request.kind == LaunchKind::details);
  LaunchControl control{
      .timeout_s = (has_own_limit ? job_.request.plan_timeout_s : job_.request.launch_timeout_s).value(),
      .timeout_setting = has_own_limit ? "`plan_timeout_s` or --plan-timeout" : "`launch_timeout_s`",
      .on_stage = announce,
      .check_still_wanted = [this] { check_still_wanted(); }};
  if (request.engine != coreml_engine_name) return control;
  control.on_end = [this, units, &measurement](const Aftermath& aftermath) {
    facilities_.coreml_storage.remove_gpu_scratch(aftermath.process_id);
    if (aftermath.ane_failure && allows_neural_engine(units)) {
      note_ane_failure(measurement, *aftermath.ane_failure);
    } else if (aftermath.complaint) {
      note_complaint(measurement, *aftermath.complaint);
    }
  };
  return control;
}

LaunchResult JobLaunches::launch_watching_the_compiler(const LaunchRequest& request, LaunchControl control) {
  const AbandonedLoads& abandoned = facilities_.abandoned_loads;
  const std::optional<Timestamp> earlier = abandoned.latest();
  if (allows_neural_engine(request.compute_units)) {
    // A load counts as abandoned until it is seen to end, since a daemon that is killed cannot say so
    // afterwards.
    control.on_stage = [&, announce = control.on_stage](Stage stage) {
      abandoned.set_latest(is_loading(stage) ? Timestamp::now() : earlier);
      announce(stage);
    };
  }
  try {
    LaunchResult result = facilities_.launcher.launch(request, control);
    abandoned.set_latest(earlier);
    return result;
  } catch (const LaunchError& error) {
    abandoned.set_latest(
        leaves_the_compiler_working(error.failure(), request.compute_units) ? Timestamp::now() : earlier);
    throw;
  }
}

void JobLaunches::check_still_wanted() const {
  if (control_.is_canceled()) throw Error(cancellation());
  const double timeout_s = job_.request.timeout_s.value();
  if (running_.seconds() - cooled_s_ > timeout_s) {
    throw Error(ErrorCode::timeout, "The job had not finished after {} s (`timeout_s`, at most --max-job-s).",
                timeout_s);
  }
}

void JobLaunches::keep_mac_awake() try {
  keeping_awake_ = facilities_.launcher.launch_companion(
      {.kind = LaunchKind::stay_awake}, {.timeout_s = job_.request.launch_timeout_s.value(),
                                         .check_still_wanted = [this] { check_still_wanted(); }});
} catch (const LaunchError& error) {
  spdlog::warn("The Mac may sleep during job {}: {:?}", job_.id, error.detail_with_stderr());
}

}  // namespace aneprof
