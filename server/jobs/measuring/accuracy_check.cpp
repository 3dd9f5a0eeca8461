#include "server/jobs/measuring/accuracy_check.hpp"

#include <algorithm>

namespace aneprof {

bool all_reach(const std::vector<OutputAccuracy>& outputs, double least_snr_db) {
  return !outputs.empty() && std::ranges::all_of(outputs, [&](const OutputAccuracy& output) {
    return output.exact || output.snr_db >= least_snr_db;
  });
}

std::map<std::string, std::string> saved_files_of(const LaunchResult& launch,
                                                  const std::filesystem::path& folder) {
  std::map<std::string, std::string> files;
  for (std::size_t index = 0; index < launch.outputs.size(); ++index) {
    files[launch.outputs[index].name] = folder / fmt::format("{}.npy", index);
  }
  return files;
}

void AccuracyCheck::add_to(Measurement& measurement, LaunchRequest request) try {
  const LaunchResult& expected = reference(request, measurement);
  request.reference_files = saved_files_of(expected, folder_.path());
  Accuracy accuracy{.source = request.engine == onnxruntime_engine_name ? AccuracySource::simulated
                                                                        : AccuracySource::measured,
                    .outputs = launches_.launch(request, LaunchKind::accuracy, measurement).accuracy,
                    .first_overflow = expected.first_overflow};
  if (request.job.min_snr_db) accuracy.passed = all_reach(accuracy.outputs, *request.job.min_snr_db);
  measurement.accuracy = std::move(accuracy);
} catch (const LaunchError& error) {
  measurement.warnings.push_back(
      make_warning(WarningCode::accuracy_failed,
                   "The times stand, but accuracy was not checked. " + error.detail_with_stderr()));
}

const LaunchResult& AccuracyCheck::reference(LaunchRequest request, Measurement& measurement) {
  if (reference_failure_) throw LaunchError(*reference_failure_);
  if (reference_) return *reference_;
  const TemporaryDirectory model_folder(workspace_.scratch);
  const TemporaryDirectory cache_folder(workspace_.scratch);
  request.engine = onnxruntime_engine_name;
  request.model_path = workspace_.models.lay_out(request.model, model_folder.path());
  request.cache_directory = cache_folder.path();
  request.outputs_directory = folder_.path();
  try {
    return reference_.emplace(launches_.launch(request, LaunchKind::reference, measurement));
  } catch (const LaunchError& error) {
    reference_failure_ = error.failure();
    throw;
  }
}

}  // namespace aneprof
