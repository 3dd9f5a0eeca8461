#include "server/jobs/profile/profile_procedure.hpp"

#include "core/diff/upper_bound.hpp"
#include "core/gates/budget_gates.hpp"
#include "server/fleet/engine_choice.hpp"
#include "server/jobs/measuring/accuracy_check.hpp"
#include "server/jobs/measuring/measurement_summary.hpp"
#include "server/jobs/measuring/model_checks.hpp"

namespace aneprof {
namespace {

class Profile {
 public:
  Profile(const Job& job, const ProfilePlan& plan, const JobRun& run)
      : request_(job.request),
        plan_(plan),
        run_(run),
        tested_(job.request, job.model, plan.is_cold, run),
        settings_(job.request.compute_units.value_or(default_compute_units(tested_.engine()))) {
    if (plan.checks_accuracy) accuracy_.emplace(request_, run);
    if (Shapes shapes = upper_bound_shapes(tested_.model(), request_); plan.is_judged && !shapes.empty())
      upper_bound_ = UpperBound{.shapes = std::move(shapes)};
  }

  JobOutcome measure_all() {
    JobResult result{.machine = run_.machine, .model = tested_.model()};
    if (plan_.is_judged) result.predicted = tested_.predict_share();
    for (const ComputeUnits units : settings_) {
      result.measurements.push_back(measure(units));
    }
    result.compiled_model = tested_.compiled();
    tested_.end(result.measurements);
    result.upper_bound = std::move(upper_bound_);
    if (plan_.is_judged) {
      result.check = check_measured_model(tested_.model(), request_, result.measurements, run_);
      if (result.check && result.check->findings.empty() && !request_.simulate) result.check.reset();
      settle_budgets(result, request_);
    }
    JobOutcome outcome = outcome_of_measurements(result.measurements, run_.launches);
    outcome.result = std::move(result);
    return outcome;
  }

 private:
  Measurement measure(ComputeUnits units) {
    Measurement measurement = tested_.begin(units);
    if (measurement.error) return measurement;
    std::unique_ptr<StagedSetting> setting;
    attempt(measurement, [&] { run_launches(setting, measurement); });
    if (upper_bound_ && !measurement.error)
      upper_bound_->measurements.push_back(measure_upper_bound(setting->request, upper_bound_->shapes));
    if (setting) tested_.collect_tools(*setting, measurement);
    setting.reset();
    tested_.weigh_doubts(measurement);
    run_.engines.sweep();
    return measurement;
  }

  Measurement measure_upper_bound(LaunchRequest request, const Shapes& shapes) {
    Measurement measurement = tested_.begin(request.compute_units);
    if (measurement.error) return measurement;
    request.job.shapes = shapes;
    attempt(measurement, [&] {
      for (LaunchNumber which{.count = plan_.warm_launches}; which.number <= which.count; ++which.number) {
        add_warm_launch(measurement, run_.launches.launch(request, LaunchKind::warm, measurement, which));
      }
      summarise_warm_launches(measurement);
      if (accuracy_ && !request_.dataset) accuracy_->add_to(measurement, request);
    });
    tested_.weigh_doubts(measurement);
    return measurement;
  }

  void run_launches(std::unique_ptr<StagedSetting>& setting, Measurement& measurement) {
    const bool is_timed = plan_.warm_launches > 0;
    if (is_timed) run_.launches.cool_down(measurement);
    setting = tested_.stage(measurement);
    if (is_timed) {
      take_times(*setting, measurement);
      if (accuracy_) accuracy_->add_to(measurement, setting->request);
    } else {
      for (const char* figure :
           {"cold_compile_ms", "warm_compile_ms", "first_predict_ms", "predict", "peak_memory_bytes"}) {
        measurement.unmeasured[figure] = "A fallback job only asks for the plan.";
      }
    }
    // The engine's plan comes last, because loading one fills the cache.
    if (!run_.launches.stop()) tested_.plan(*setting, measurement, plan_.depth, !is_timed);
  }

  void take_times(const StagedSetting& setting, Measurement& measurement) {
    if (plan_.is_cold) {
      tested_.load_cold(setting, measurement);
    } else {
      tested_.prime(setting, measurement);
    }
    for (LaunchNumber which{.count = plan_.warm_launches}; which.number <= which.count; ++which.number) {
      add_warm_launch(measurement,
                      which.number == 1 && plan_.saves_outputs
                          ? launch_saving_outputs(run_, setting.request, LaunchKind::warm, measurement, which)
                          : run_.launches.launch(setting.request, LaunchKind::warm, measurement, which));
    }
    summarise_warm_launches(measurement);
  }

  const JobRequest& request_;
  const ProfilePlan& plan_;
  const JobRun& run_;
  ModelUnderTest tested_;
  std::vector<ComputeUnits> settings_;
  std::optional<AccuracyCheck> accuracy_;
  Omittable<UpperBound> upper_bound_;
};

}  // namespace

ProfilePlan profile_plan_of(const JobRequest& request) {
  return {.is_cold = request.cold.value(),
          .warm_launches = request.launches.value(),
          .depth = request.detailed ? PlanDepth::details : PlanDepth::devices,
          .checks_accuracy = request.accuracy,
          .saves_outputs = request.save_outputs,
          .is_judged = true};
}

JobOutcome measure_settings(const Job& job, const ProfilePlan& plan, const JobRun& run) {
  return Profile(job, plan, run).measure_all();
}

}  // namespace aneprof
