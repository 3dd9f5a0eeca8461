#include "server/jobs/measuring/accuracy_check.hpp"

#include <algorithm>

#include "core/diff/other_model.hpp"
#include "core/json/json_text.hpp"
#include "server/models/input_files.hpp"

namespace aneprof {

void make_partners(LaunchRequest& leader, LaunchRequest& follower) {
  leader.partner = Partner{.model = follower.model, .job = follower.job, .input_files = follower.input_files};
  follower.partner =
      Partner{.model = leader.model, .job = leader.job, .input_files = leader.input_files, .leads = true};
}

void AccuracyCheck::add_to(Measurement& measurement, LaunchRequest request) try {
  request.partner.reset();
  request.sample_inputs = find_sample_files(job_, &DatasetSample::inputs, run_.workspace.blobs);
  Accuracy accuracy = expect(request, measurement);
  const bool is_simulated =
      request.engine == onnxruntime_engine_name && holds_core_ml_ops(request.model.format);
  accuracy.source = is_simulated ? AccuracySource::simulated : AccuracySource::measured;
  accuracy.samples = static_cast<int>(request.expected_outputs.size());
  accuracy.outputs = run_.launches.launch(request, LaunchKind::accuracy, measurement).accuracy;
  if (accuracy.reference != ReferenceKind::self) check_unpaired_outputs(accuracy, request, measurement);
  accuracy.passed = judge(accuracy, request.model);
  measurement.accuracy = std::move(accuracy);
} catch (const LaunchError& error) {
  measurement.warnings.push_back(
      make_warning(WarningCode::accuracy_failed,
                   "The times stand, but accuracy was not checked. " + error.detail_with_stderr()));
}

bool AccuracyCheck::is_independent_of(const Digest& model) const {
  return has_expected_outputs(job_) || (job_.reference && job_.reference->id && *job_.reference->id != model);
}

Accuracy AccuracyCheck::expect(LaunchRequest& request, Measurement& measurement) {
  if (has_expected_outputs(job_)) {
    request.expected_outputs = find_sample_files(job_, &DatasetSample::outputs, run_.workspace.blobs);
    return {.reference = ReferenceKind::outputs};
  }
  LaunchRequest reference = request;
  if (!job_.reference || !job_.reference->id) {
    const LaunchResult& launch = run_in_float32(reference, measurement);
    request.expected_outputs = launch.sample_outputs;
    return {.first_overflow = launch.first_overflow};
  }
  reference.model = run_.workspace.models.get(*job_.reference->id);
  reference.job = request_for_reference(request.job, reference.model);
  reference.input_files = find_input_files(reference.job, run_.workspace.blobs);
  make_partners(reference, request);
  request.expected_outputs = run_in_float32(reference, measurement).sample_outputs;
  return {.reference = ReferenceKind::model, .reference_name = job_.reference->name};
}

void AccuracyCheck::check_unpaired_outputs(Accuracy& accuracy, LaunchRequest request,
                                           Measurement& measurement) {
  const auto is_unpaired = [](const OutputAccuracy& output) { return output.unpaired.has_value(); };
  // If no output has a counterpart, the reference is the wrong one, and the gate must stay unchecked.
  if (std::ranges::none_of(accuracy.outputs, is_unpaired) || worst_output(accuracy.outputs) == nullptr)
    return;
  request.partner.reset();
  request.expected_outputs.clear();
  std::vector<OutputAccuracy> own;
  std::string reason = "The reference has no values for it.";
  try {
    request.expected_outputs = run_in_float32(request, measurement).sample_outputs;
    own = run_.launches.launch(request, LaunchKind::accuracy, measurement).accuracy;
  } catch (const LaunchError& error) {
    reason +=
        fmt::format(" Give them, since the model could not be run in float32 instead. {}", error.what());
  }
  for (OutputAccuracy& output : accuracy.outputs) {
    if (!is_unpaired(output)) continue;
    const auto found = std::ranges::find(own, output.name, &OutputAccuracy::name);
    if (found == own.end()) {
      output.unpaired.reset();
      output.not_comparable = reason;
      continue;
    }
    output = *found;
    output.against_itself = true;
  }
}

const LaunchResult& AccuracyCheck::run_in_float32(LaunchRequest request, Measurement& measurement) {
  const std::string key = request.partner
                              ? request.partner->model.id.text() + to_json_text(request.partner->job.shapes)
                              : to_json_text(request.job.shapes);
  const auto [known, is_new] = expected_.try_emplace(key);
  Expected& expected = known->second;
  if (is_new) {
    const Workspace& workspace = run_.workspace;
    const TemporaryDirectory model_folder(workspace.scratch);
    const TemporaryDirectory cache_folder(workspace.scratch);
    request.engine = onnxruntime_engine_name;
    request.model_path = workspace.models.lay_out(request.model, model_folder.path());
    request.cache_directory = cache_folder.path();
    request.outputs_directory = folders_.emplace_back(workspace.scratch).path();
    try {
      expected.launch = run_.launches.launch(request, LaunchKind::reference, measurement);
    } catch (const LaunchError& error) {
      expected.failure = error.failure();
    }
  }
  if (expected.failure) throw LaunchError(*expected.failure);
  return expected.launch;
}

std::optional<bool> AccuracyCheck::judge(const Accuracy& accuracy, const ModelDescription& model) const {
  if (!job_.min_snr_db) return std::nullopt;
  const auto is_wrong = [least = *job_.min_snr_db](const OutputAccuracy& output) {
    return output.new_non_finite_count || output.nan_count > 0 ||
           (was_compared(output) && !reaches(output, least));
  };
  if (std::ranges::any_of(accuracy.outputs, is_wrong)) return false;
  // The model in float32 has the same compressed weights, and so cannot show what compressing them lost.
  const bool is_blind =
      accuracy.reference == ReferenceKind::self && !job_.reference && !model.compression.empty();
  return is_blind || gap_in(accuracy.outputs) ? std::nullopt : std::optional(true);
}

}  // namespace aneprof
