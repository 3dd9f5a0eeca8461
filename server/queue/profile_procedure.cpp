#include "server/queue/profile_procedure.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>

#include "server/queue/admission.hpp"
#include "server/queue/history_points.hpp"
#include "server/queue/measurement_summary.hpp"

namespace aneprof {
namespace {

using Clock = std::chrono::steady_clock;

bool ends_the_job(const Failure& failure) {
  return failure.is(ErrorCode::canceled) || failure.is(ErrorCode::timeout) ||
         failure.is(ErrorCode::shutting_down);
}

Failure not_offered(const EngineInfo& engine, ComputeUnits units) {
  std::vector<std::string> offered;
  std::ranges::transform(engine.compute_units, std::back_inserter(offered), name_of<ComputeUnits>);
  return make_failure(ErrorCode::compute_units_unavailable,
                      fmt::format("On this machine the {} engine offers {}, and not {}.", engine.name,
                                  fmt::join(offered, ", "), name_of(units)));
}

const Measurement* first_with(const std::vector<Measurement>& measurements, MeasurementStatus status) {
  const auto found = std::ranges::find(measurements, status, &Measurement::status);
  return found == measurements.end() ? nullptr : &*found;
}

class Profile {
 public:
  Profile(const Job& job, const Facilities& facilities, const JobControl& control)
      : job_(job),
        facilities_(facilities),
        control_(control),
        engine_(choose_engine(job.request, facilities.machine)),
        model_(facilities.models.get(job.model.id)) {
    model_.name = job.model.name;
  }

  JobOutcome run() {
    JobResult result{.machine = facilities_.machine, .model = model_};
    for (const ComputeUnits units : job_.request.compute_units.value_or(engine_.compute_units)) {
      result.measurements.push_back(measure(units));
    }
    JobOutcome outcome = judge(result);
    outcome.result = std::move(result);
    return outcome;
  }

 private:
  JobOutcome judge(const JobResult& result) const {
    if (stop_)
      return {.state = stop_->is(ErrorCode::canceled) ? JobState::canceled : JobState::failed,
              .error = stop_};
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
    if (std::ranges::find(engine_.compute_units, units) == engine_.compute_units.end()) {
      measurement.error = not_offered(engine_, units);
      return measurement;
    }
    if (stop_) {
      measurement.error = Failure{.code = stop_->code, .detail = stop_->detail};
      return measurement;
    }

    try {
      run_launches(measurement);
      measurement.status = MeasurementStatus::ok;
    } catch (const std::exception& exception) {
      const auto* of_launch = dynamic_cast<const LaunchError*>(&exception);
      measurement.status = MeasurementStatus::failed;
      measurement.error = of_launch != nullptr ? of_launch->failure() : to_failure(exception);
    }
    return measurement;
  }

  void run_launches(Measurement& measurement) {
    // A cold load must find nothing that an earlier one left, so each setting has paths of its own.
    const TemporaryDirectory model_directory(facilities_.scratch);
    const TemporaryDirectory cache_directory(facilities_.scratch);
    const LaunchRequest request{.model_path = facilities_.models.lay_out(model_, model_directory.path()),
                                .model = model_,
                                .job = job_.request,
                                .engine = engine_.name,
                                .compute_units = measurement.compute_units,
                                .cache_directory = cache_directory.path(),
                                .input_files = find_input_files(job_.request, facilities_.blobs)};
    load_cold(request, measurement);
    predict_warm(request, measurement);
    plan(request, measurement);
  }

  void load_cold(const LaunchRequest& request, Measurement& measurement) {
    measurement.unmeasured["package_compile_ms"] = "Only Core ML compiles a package before it loads it.";
    if (job_.request.cold.value()) {
      measurement.launches.push_back(launch(request, LaunchKind::cold).record.value());
      measurement.cold_compile_ms = measurement.launches.back().load_ms;
    } else {
      measurement.unmeasured["cold_compile_ms"] = "The job's `cold` is false.";
      launch(request, LaunchKind::prime);
    }
  }

  void predict_warm(const LaunchRequest& request, Measurement& measurement) {
    const int count = job_.request.launches.value();
    for (int number = 1; number <= count; ++number) {
      add_warm_launch(measurement, number == 1 && job_.request.save_outputs
                                       ? launch_saving_outputs(request, count)
                                       : launch(request, LaunchKind::warm, number, count));
    }
    summarise_warm_launches(measurement);
  }

  LaunchResult launch_saving_outputs(LaunchRequest request, int count) {
    const TemporaryDirectory directory(facilities_.scratch);
    request.outputs_directory = directory.path();
    LaunchResult result = launch(request, LaunchKind::warm, 1, count);
    for (std::size_t index = 0; index < result.outputs.size(); ++index) {
      result.outputs[index].blob =
          facilities_.blobs.add_copy_of(directory.path() / fmt::format("{}.npy", index)).digest;
    }
    return result;
  }

  void plan(const LaunchRequest& request, Measurement& measurement) {
    try {
      add_plan(measurement, launch(request, LaunchKind::plan).operations);
    } catch (const LaunchError& error) {
      measurement.unmeasured["placement"] = "The plan launch failed.";
      measurement.warnings.push_back(make_warning(
          WarningCode::plan_failed,
          fmt::format("The times stand, but where the ops ran is unknown. {}", error.detail_with_stderr())));
    }
  }

  LaunchResult launch(LaunchRequest request, LaunchKind kind, int number = 1, int count = 1) {
    request.kind = kind;
    const auto announce = [&](Stage stage) {
      control_.on_progress({.compute_units = request.compute_units,
                            .launch = name_of(kind),
                            .launch_number = number,
                            .launch_count = count,
                            .stage = name_of(stage)});
    };
    try {
      return facilities_.launcher.launch(request, {.timeout_s = job_.request.launch_timeout_s.value(),
                                                   .on_stage = announce,
                                                   .check_still_wanted = [this] { check_still_wanted(); }});
    } catch (const LaunchError& error) {
      if (ends_the_job(error.failure())) stop_ = error.failure();
      throw;
    }
  }

  void check_still_wanted() const {
    if (control_.is_canceled()) throw Error(cancellation());
    const double timeout_s = job_.request.timeout_s.value();
    if (Clock::now() - started_ > std::chrono::duration<double>(timeout_s)) {
      throw Error(ErrorCode::timeout,
                  "The job had not finished after {} s (`timeout_s`, at most --max-job-s).", timeout_s);
    }
  }

  const Job& job_;
  const Facilities& facilities_;
  const JobControl& control_;
  Clock::time_point started_ = Clock::now();
  const EngineInfo& engine_;
  ModelDescription model_;
  // Why the settings that are left will not be measured.
  std::optional<Failure> stop_;
};

}  // namespace

JobOutcome run_profile(const Job& job, const Facilities& facilities, const JobControl& control) {
  return Profile(job, facilities, control).run();
}

}  // namespace aneprof
