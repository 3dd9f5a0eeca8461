#include "server/jobs/profile/profile_procedure.hpp"

#include <algorithm>
#include <utility>

#include "core/documents/history/series_points.hpp"
#include "server/fleet/engine_choice.hpp"
#include "server/jobs/measuring/accuracy_check.hpp"
#include "server/jobs/measuring/measurement_doubts.hpp"
#include "server/jobs/measuring/measurement_summary.hpp"
#include "server/jobs/measuring/subject.hpp"

namespace aneprof {
namespace {

const Measurement* first_with(const std::vector<Measurement>& measurements, MeasurementStatus status) {
  const auto found = std::ranges::find(measurements, status, &Measurement::status);
  return found == measurements.end() ? nullptr : &*found;
}

class Profile {
 public:
  Profile(const Job& job, const Facilities& facilities, JobLaunches& launches)
      : job_(job),
        facilities_(facilities),
        launches_(launches),
        machine_(current_machine(facilities)),
        subject_(job.request, job.model, machine_, facilities, launches) {
    if (job.request.accuracy) accuracy_.emplace(facilities, launches);
  }

  JobOutcome run() {
    JobResult result{.machine = machine_, .model = subject_.model()};
    for (const ComputeUnits units :
         job_.request.compute_units.value_or(default_compute_units(subject_.engine()))) {
      result.measurements.push_back(measure(units));
    }
    result.compiled_model = subject_.compiled();
    subject_.end(result.measurements);

    JobOutcome outcome = outcome_of_measurements(result.measurements, launches_);
    if (outcome.state == JobState::succeeded) outcome.history = history_points(job_, result);
    outcome.result = std::move(result);
    return outcome;
  }

 private:
  Measurement measure(ComputeUnits units) {
    Measurement measurement = subject_.begin(units);
    if (measurement.error) return measurement;
    std::unique_ptr<StagedSetting> setting;
    attempt(measurement, [&] { run_launches(setting, measurement); });
    if (setting) subject_.collect_tools(*setting, measurement);
    setting.reset();
    weigh_doubts(measurement);
    facilities_.coreml_storage.sweep();
    return measurement;
  }

  void run_launches(std::unique_ptr<StagedSetting>& setting, Measurement& measurement) {
    const bool is_timed = job_.kind != JobKind::fallback;
    if (is_timed) launches_.cool_down(measurement);
    setting = subject_.stage(measurement);
    if (is_timed) {
      load_first(*setting, measurement);
      predict_warm(setting->request, measurement);
      if (accuracy_) accuracy_->add_to(measurement, setting->request);
    } else {
      for (const char* figure :
           {"cold_compile_ms", "warm_compile_ms", "first_predict_ms", "predict", "peak_memory_bytes"}) {
        measurement.unmeasured[figure] = "A fallback job only asks for the plan.";
      }
    }
    // Last, because loading a plan fills the cache.
    if (!launches_.stop()) subject_.plan(*setting, measurement, !is_timed);
  }

  void load_first(const StagedSetting& setting, Measurement& measurement) {
    if (!job_.request.cold.value()) {
      subject_.prime(setting, measurement);
      return;
    }
    const LaunchRecord record =
        launches_.launch(setting.request, LaunchKind::cold, measurement).record.value();
    measurement.launches.push_back(record);
    add_first_load(measurement, record);
    measurement.cold_compile_ms = record.load_ms;
    measurement.cold = subject_.is_on_core_ml()
                           ? ColdMethod{.method = "new_path",
                                        .new_cache_entry = facilities_.coreml_storage.cache_entries() !=
                                                           setting.cached_before}
                           : ColdMethod{.method = "empty_cache"};
  }

  void predict_warm(const LaunchRequest& request, Measurement& measurement) {
    for (Turn turn{.count = job_.request.launches.value()}; turn.number <= turn.count; ++turn.number) {
      add_warm_launch(measurement, turn.number == 1 && job_.request.save_outputs
                                       ? launch_saving_outputs(launches_, request, LaunchKind::warm,
                                                               measurement, turn, facilities_)
                                       : launches_.launch(request, LaunchKind::warm, measurement, turn));
    }
    summarise_warm_launches(measurement);
  }

  const Job& job_;
  const Facilities& facilities_;
  JobLaunches& launches_;
  Machine machine_;
  Subject subject_;
  std::optional<AccuracyCheck> accuracy_;
};

}  // namespace

JobOutcome run_profile(const Job& job, const Facilities& facilities, JobLaunches& launches) {
  return Profile(job, facilities, launches).run();
}

LaunchResult launch_saving_outputs(JobLaunches& launches, LaunchRequest request, LaunchKind kind,
                                   Measurement& measurement, Turn turn, const Facilities& facilities) {
  const TemporaryDirectory directory(facilities.scratch);
  request.outputs_directory = directory.path();
  LaunchResult result = launches.launch(request, kind, measurement, turn);
  for (std::size_t index = 0; index < result.outputs.size(); ++index) {
    result.outputs[index].blob =
        facilities.blobs.add_copy_of(directory.path() / fmt::format("{}.npy", index)).digest;
  }
  return result;
}

JobOutcome outcome_of_measurements(const std::vector<Measurement>& measurements,
                                   const JobLaunches& launches) {
  if (const std::optional<Failure>& stop = launches.stop()) {
    return {.state = stop->is(ErrorCode::canceled) ? JobState::canceled : JobState::failed, .error = stop};
  }
  if (first_with(measurements, MeasurementStatus::ok) != nullptr) return {.state = JobState::succeeded};
  const Measurement* failed = first_with(measurements, MeasurementStatus::failed);
  return {.state = JobState::failed, .error = (failed != nullptr ? *failed : measurements.at(0)).error};
}

}  // namespace aneprof
