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

// Asking for a plan also loads the model.
bool is_loading(Stage stage) {
  return stage == Stage::load || stage == Stage::plan;
}

bool leaves_the_compiler_working(const Failure& failure, ComputeUnits units) {
  return is_loading(enum_named<Stage>(failure.stage.value_or("")).value_or(Stage::start)) &&
         (is_timeout(failure) || (ends_the_job(failure) && allows_neural_engine(units)));
}

class RecompiledLaunch : public InterleavedLaunch {
 public:
  explicit RecompiledLaunch(std::unique_ptr<InterleavedLaunch> launch) : launch_(std::move(launch)) {}

  void take_turn() override { launch_->take_turn(); }

  LaunchResult finish() override {
    LaunchResult result = launch_->finish();
    note_recompiled(result);
    return result;
  }

 private:
  std::unique_ptr<InterleavedLaunch> launch_;
};

}  // namespace

JobLaunches::JobLaunches(const Job& job, const LaunchContext& context, const JobControl& control)
    : job_(job), context_(context), control_(control) {
  if (context.is_on_a_mac) keep_mac_awake();
}

LaunchResult JobLaunches::launch(LaunchRequest request, LaunchKind kind, Measurement& measurement,
                                 LaunchNumber which) try {
  request.kind = kind;
  const LaunchControl control = control_for(request, measurement, which);
  CacheWatch& cache = cache_of(request.engine);
  cache.before_a_load();
  LaunchResult result = context_.engines.of(request.engine).uses_the_systems_compiler(request.compute_units)
                            ? launch_watching_the_compiler(request, control)
                            : context_.launcher.launch(request, control);
  if (kind == LaunchKind::cold || kind == LaunchKind::prime) cache.note_first_load();
  if (kind == LaunchKind::warm && cache.has_compiled_again()) note_recompiled(result);
  return result;
} catch (const LaunchError& error) {
  note_failure(error.failure());
  throw;
}

std::unique_ptr<InterleavedLaunch> JobLaunches::launch_interleaved(LaunchRequest request,
                                                                   Measurement& measurement,
                                                                   LaunchNumber which) {
  request.kind = LaunchKind::turns;
  CacheWatch& cache = cache_of(request.engine);
  cache.before_a_load();
  auto launch = context_.launcher.launch_interleaved(request, control_for(request, measurement, which));
  if (cache.has_compiled_again()) return std::make_unique<RecompiledLaunch>(std::move(launch));
  return launch;
}

void JobLaunches::note_failure(const Failure& failure) {
  if (ends_the_job(failure)) stop_ = failure;
}

void JobLaunches::cool_down(Measurement& measurement) try {
  const double allowed_s = std::min(job_.request.cooldown_s.value_or(0), context_.max_cooldown_s);
  if (allowed_s <= 0) return;
  const double left_s = std::max(0.0, allowed_s - cooled_s_);
  const LaunchRequest request{
      .kind = LaunchKind::settle, .job = {.cooldown_s = left_s}, .compute_units = measurement.compute_units};
  LaunchControl control = control_for(request, measurement, {});
  control.timeout_s += left_s;
  // Like time in the queue, the wait for a quiet machine does not count against the job's timeout.
  control.check_still_wanted = [this] {
    if (control_.is_canceled()) throw Error(cancellation());
  };
  const Cooldown cooldown = context_.launcher.launch(request, control).cooldown.value();
  cooled_s_ += cooldown.waited_s;
  note_cooldown(measurement, cooldown);
} catch (const LaunchError& error) {
  note_failure(error.failure());
  throw;
}

LaunchControl JobLaunches::control_for(const LaunchRequest& request, Measurement& measurement,
                                       LaunchNumber which) const {
  const ComputeUnits units = request.compute_units;
  const auto announce = [this, units, which, kind = request.kind](Stage stage) {
    control_.on_progress({.compute_units = units,
                          .launch = name_of(kind),
                          .launch_number = which.number,
                          .launch_count = which.count,
                          .stage = name_of(stage),
                          .since = Timestamp::now()});
  };
  const bool has_own_limit = job_.request.plan_timeout_s &&
                             (request.kind == LaunchKind::plan || request.kind == LaunchKind::details);
  LaunchControl control{
      .timeout_s = (has_own_limit ? job_.request.plan_timeout_s : job_.request.launch_timeout_s).value(),
      .timeout_setting =
          has_own_limit ? "`plan_timeout_s` (--plan-timeout)" : "`launch_timeout_s` (--launch-timeout-s)",
      .on_stage = announce,
      .check_still_wanted = [this] { check_still_wanted(); }};
  const EngineHost& host = context_.engines.of(request.engine);
  control.console_signs = host.console_signs();
  control.on_end = [&host, units, &measurement](const WorkerExit& exit) {
    host.note_exit(exit, units, measurement);
  };
  return control;
}

LaunchResult JobLaunches::launch_watching_the_compiler(const LaunchRequest& request, LaunchControl control) {
  const AbandonedLoads& abandoned = context_.abandoned_loads;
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
    LaunchResult result = context_.launcher.launch(request, control);
    abandoned.set_latest(earlier);
    return result;
  } catch (const LaunchError& error) {
    abandoned.set_latest(
        leaves_the_compiler_working(error.failure(), request.compute_units) ? Timestamp::now() : earlier);
    throw;
  }
}

void JobLaunches::check_for_an_abandoned_load(Measurement& measurement) const {
  if (const auto time = context_.is_on_a_mac ? context_.abandoned_loads.latest() : std::nullopt)
    note_abandoned_load(measurement, *time);
}

CacheWatch& JobLaunches::cache_of(const std::string& engine) {
  std::unique_ptr<CacheWatch>& watch = cache_watches_[engine];
  if (!watch) watch = context_.engines.of(engine).watch_cache();
  return *watch;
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
  keeping_awake_ = context_.launcher.launch_companion(
      {.kind = LaunchKind::stay_awake}, {.timeout_s = job_.request.launch_timeout_s.value(),
                                         .check_still_wanted = [this] { check_still_wanted(); }});
} catch (const LaunchError& error) {
  spdlog::warn("The Mac may sleep during job {}: {:?}", job_.id, error.detail_with_stderr());
}

}  // namespace aneprof
