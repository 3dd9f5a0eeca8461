#include "server/queue/profile_procedure.hpp"

#include <algorithm>

#include "server/queue/accuracy_check.hpp"
#include "server/queue/admission.hpp"
#include "server/queue/coreml_staging.hpp"
#include "server/queue/engine_choice.hpp"
#include "server/queue/history_points.hpp"
#include "server/queue/measurement_doubts.hpp"
#include "server/queue/measurement_summary.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

const Measurement* first_with(const std::vector<Measurement>& measurements, MeasurementStatus status) {
  const auto found = std::ranges::find(measurements, status, &Measurement::status);
  return found == measurements.end() ? nullptr : &*found;
}

// Its files may be damaged, and a failed compile for the Neural Engine is printed only the first time.
bool spoils_a_kept_model(const Measurement& measurement) {
  return (measurement.error && measurement.status == MeasurementStatus::failed &&
          !measurement.error->is(ErrorCode::canceled)) ||
         has_warning(measurement, WarningCode::ane_compile_failed);
}

// A device that was missing when the daemon started, as it may be before a login, can be there now.
Machine current_machine(const Facilities& facilities) {
  Machine machine = facilities.machine;
  if (std::ranges::any_of(machine.engines,
                          [](const EngineInfo& engine) { return !engine.withheld_compute_units.empty(); })) {
    machine.engines = facilities.inspector.probe().machine.value().engines;
  }
  return machine;
}

class Profile {
 public:
  Profile(const Job& job, const Facilities& facilities, JobLaunches& launches)
      : job_(job),
        is_cold_(job.request.cold.value()),
        facilities_(facilities),
        storage_(facilities.coreml_storage),
        launches_(launches),
        model_(facilities.models.get(job.model.id)),
        machine_(current_machine(facilities)),
        engine_(choose_engine(job.request, model_.format, machine_)) {
    model_.name = job.model.name;
    if (engine_.name == coreml_engine_name) staging_.emplace(model_, is_cold_, facilities);
    if (job.request.accuracy) accuracy_.emplace(facilities, launches);
  }

  JobOutcome run() {
    JobResult result{.machine = machine_, .model = model_};
    for (const ComputeUnits units : job_.request.compute_units.value_or(default_compute_units(engine_))) {
      result.measurements.push_back(measure(units));
    }
    if (staging_) result.compiled_model = staging_->compiled();
    if (staging_ && !is_cold_ && std::ranges::any_of(result.measurements, spoils_a_kept_model)) {
      storage_.forget(model_.id);
      storage_.sweep();
    }
    JobOutcome outcome = judge(result);
    outcome.result = std::move(result);
    return outcome;
  }

 private:
  bool is_timed() const { return job_.kind != JobKind::fallback; }

  JobOutcome judge(const JobResult& result) const {
    if (const std::optional<Failure>& stop = launches_.stop()) {
      return {.state = stop->is(ErrorCode::canceled) ? JobState::canceled : JobState::failed, .error = stop};
    }
    if (first_with(result.measurements, MeasurementStatus::ok) != nullptr) {
      return {.state = JobState::succeeded, .history = history_points(job_, result)};
    }
    const Measurement* failed = first_with(result.measurements, MeasurementStatus::failed);
    return {.state = JobState::failed,
            .error = (failed != nullptr ? *failed : result.measurements.at(0)).error};
  }

  Measurement measure(ComputeUnits units) {
    Measurement measurement{
        .engine = engine_.name, .compute_units = units, .status = MeasurementStatus::skipped};
    if (engine_.test_double) note_test_double(measurement);
    measurement.error = reason_not_offered(engine_, units);
    if (const std::optional<Failure>& stop = launches_.stop(); stop && !measurement.error) {
      measurement.error = Failure{.code = stop->code, .detail = stop->detail};
    }
    if (measurement.error) return measurement;

    try {
      run_launches(measurement);
      measurement.status = MeasurementStatus::ok;
    } catch (const std::exception& exception) {
      const auto* of_launch = dynamic_cast<const LaunchError*>(&exception);
      measurement.status = MeasurementStatus::failed;
      measurement.error = of_launch != nullptr ? of_launch->failure() : to_failure(exception);
    }
    weigh_doubts(measurement);
    storage_.sweep();
    return measurement;
  }

  void run_launches(Measurement& measurement) {
    if (const auto time = storage_.folders() ? facilities_.abandoned_loads.latest() : std::nullopt) {
      note_abandoned_load(measurement, *time);
    }
    // A cold load must find nothing that an earlier one left, so each setting has paths of its own.
    const TemporaryDirectory model_directory(facilities_.scratch);
    const TemporaryDirectory cache_directory(facilities_.scratch);
    LaunchRequest request{.model = model_,
                          .job = job_.request,
                          .engine = engine_.name,
                          .compute_units = measurement.compute_units,
                          .cache_directory = cache_directory.path(),
                          .input_files = find_input_files(job_.request, facilities_.blobs)};
    request.model_path = place_model(request, model_directory.path(), measurement);

    const std::set<std::string> cached_before = storage_.cache_entries();
    if (is_timed()) {
      load_first(request, cached_before, measurement);
      predict_warm(request, measurement);
      if (accuracy_) accuracy_->add_to(measurement, request);
    } else {
      for (const char* figure :
           {"cold_compile_ms", "warm_compile_ms", "first_predict_ms", "predict", "peak_memory_bytes"}) {
        measurement.unmeasured[figure] = "A fallback job only asks for the plan.";
      }
    }
    if (launches_.stop()) return;
    // Last, because loading a plan fills the cache.
    plan(request, measurement);
    if (staging_ && job_.request.detailed && !launches_.stop()) add_details_to_plan(request, measurement);
    if (staging_ && !is_cold_) storage_.keep_new_cache_entries(model_.id, cached_before);
  }

  fs::path place_model(const LaunchRequest& request, const fs::path& directory, Measurement& measurement) {
    if (!staging_) {
      measurement.unmeasured["package_compile_ms"] = "Only Core ML compiles a package before it loads it.";
      return facilities_.models.lay_out(model_, directory);
    }
    const auto compile = [&](const fs::path& source, const fs::path& folder) {
      LaunchRequest compiling = request;
      compiling.model_path = source;
      compiling.cache_directory = folder;
      return launches_.launch(compiling, LaunchKind::compile, measurement).compile_ms.value();
    };
    return staging_->place(directory, compile, measurement);
  }

  void load_first(const LaunchRequest& request, const std::set<std::string>& cached_before,
                  Measurement& measurement) {
    if (!is_cold_) {
      measurement.unmeasured["cold_compile_ms"] = "The job's `cold` is false.";
      launches_.launch(request, LaunchKind::prime, measurement);
      return;
    }
    const LaunchRecord record = launches_.launch(request, LaunchKind::cold, measurement).record.value();
    measurement.launches.push_back(record);
    measurement.cold_compile_ms = record.load_ms;
    measurement.cold = staging_ ? ColdMethod{.method = "new_path",
                                             .new_cache_entry = storage_.cache_entries() != cached_before}
                                : ColdMethod{.method = "empty_cache"};
  }

  void predict_warm(const LaunchRequest& request, Measurement& measurement) {
    for (Turn turn{.count = job_.request.launches.value()}; turn.number <= turn.count; ++turn.number) {
      add_warm_launch(measurement, turn.number == 1 && job_.request.save_outputs
                                       ? launch_saving_outputs(request, turn, measurement)
                                       : launches_.launch(request, LaunchKind::warm, measurement, turn));
    }
    summarise_warm_launches(measurement);
  }

  LaunchResult launch_saving_outputs(LaunchRequest request, Turn turn, Measurement& measurement) {
    const TemporaryDirectory directory(facilities_.scratch);
    request.outputs_directory = directory.path();
    LaunchResult result = launches_.launch(request, LaunchKind::warm, measurement, turn);
    for (std::size_t index = 0; index < result.outputs.size(); ++index) {
      result.outputs[index].blob =
          facilities_.blobs.add_copy_of(directory.path() / fmt::format("{}.npy", index)).digest;
    }
    return result;
  }

  void plan(const LaunchRequest& request, Measurement& measurement) try {
    add_plan(measurement, launches_.launch(request, LaunchKind::plan, measurement).operations);
  } catch (const LaunchError& error) {
    if (!is_timed()) throw;
    measurement.unmeasured["placement"] = "The plan launch failed.";
    measurement.warnings.push_back(
        make_warning(WarningCode::plan_failed,
                     "The times stand, but where the ops ran is unknown. " + error.detail_with_stderr()));
  }

  // A launch of its own, so that the private API can crash or hang and cost nothing else.
  void add_details_to_plan(const LaunchRequest& request, Measurement& measurement) try {
    if (measurement.operations) {
      std::vector<OperationResult> rows =
          launches_.launch(request, LaunchKind::details, measurement).operations;
      add_details(measurement, std::move(rows));
    }
  } catch (const LaunchError& error) {
    measurement.warnings.push_back(
        make_warning(WarningCode::details_unavailable,
                     "The ops have no details, and the rest stands. " + error.detail_with_stderr()));
  }

  const Job& job_;
  bool is_cold_;
  const Facilities& facilities_;
  const CoreMlStorage& storage_;
  JobLaunches& launches_;
  ModelDescription model_;
  Machine machine_;
  const EngineInfo& engine_;
  // Only for Core ML.
  std::optional<CoreMlStaging> staging_;
  std::optional<AccuracyCheck> accuracy_;
};

}  // namespace

JobOutcome run_profile(const Job& job, const Facilities& facilities, JobLaunches& launches) {
  return Profile(job, facilities, launches).run();
}

}  // namespace aneprof
