#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {
namespace {

const Measurement* first_with(const std::vector<Measurement>& measurements, MeasurementStatus status) {
  const auto found = std::ranges::find(measurements, status, &Measurement::status);
  return found == measurements.end() ? nullptr : &*found;
}

}  // namespace

LaunchRequest request_to(const EngineInfo& engine, const std::filesystem::path& cache_directory,
                         const JobRun& run) {
  return {.engine = engine.name,
          .cache_directory = cache_directory,
          .lasting_directory = run.workspace.engine_caches / engine.name,
          .chip = run.machine.chip,
          .os_build = run.machine.os_build};
}

LaunchResult launch_saving_outputs(const JobRun& run, LaunchRequest request, LaunchKind kind,
                                   Measurement& measurement, LaunchNumber which) {
  const TemporaryDirectory directory(run.workspace.scratch);
  request.outputs_directory = directory.path();
  LaunchResult result = run.launches.launch(request, kind, measurement, which);
  for (std::size_t index = 0; index < result.outputs.size(); ++index) {
    result.outputs[index].blob =
        run.workspace.blobs.add_copy_of(directory.path() / fmt::format("{}.npy", index)).digest;
  }
  return result;
}

void attempt(Measurement& measurement, const std::function<void()>& work) {
  try {
    work();
    measurement.status = MeasurementStatus::ok;
  } catch (const std::exception& exception) {
    const auto* of_launch = dynamic_cast<const LaunchError*>(&exception);
    measurement.status = MeasurementStatus::failed;
    measurement.error = of_launch != nullptr ? of_launch->failure() : to_failure(exception);
  }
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

std::optional<std::string> try_optional_step(const std::function<void()>& step) try {
  step();
  return std::nullopt;
} catch (const Error& error) {
  if (error.code() == ErrorCode::canceled || error.code() == ErrorCode::shutting_down) throw;
  return error.what();
}

}  // namespace aneprof
