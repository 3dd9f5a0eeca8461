#include "tests/unit/jobs/scripted_launcher.hpp"

#include <fmt/ranges.h>

#include "core/diff/description_diff.hpp"
#include "core/system/files.hpp"
#include "core/system/sha256.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

constexpr const char* file_of_a_compiled_model = "predict-ms";

class ScriptedTurns final : public InterleavedLaunch {
 public:
  ScriptedTurns(LaunchResult result, std::string name, std::vector<std::string>& turns)
      : result_(std::move(result)), name_(std::move(name)), turns_(turns) {}

  void take_turn() override { turns_.push_back(name_); }
  LaunchResult finish() override { return result_; }

 private:
  LaunchResult result_;
  std::string name_;
  std::vector<std::string>& turns_;
};

double predict_ms_of(const fs::path& model) {
  return std::stod(read_file(fs::is_directory(model) ? model / file_of_a_compiled_model : model));
}

// What follows the number stands for metadata, which is no part of a model's content.
ModelDescription description_of(const LaunchRequest& request) {
  return {.format = request.model.format,
          .type = holds_core_ml_ops(request.model.format) ? "ml_program" : "onnx",
          .content_id = digest_of_bytes(fmt::to_string(predict_ms_of(request.model_path))),
          .op_counts = {{"conv", 1}},
          .runnable = true};
}

LaunchResult compile_by_copying(const LaunchRequest& request) {
  const fs::path compiled = fs::path(request.cache_directory) / compiled_model_name;
  fs::create_directories(compiled);
  write_file(compiled / file_of_a_compiled_model, read_file(request.model_path));
  return {.compile_ms = 50};
}

LaunchResult answer_with_outputs(const LaunchRequest& request) {
  if (request.outputs_directory) write_file(*request.outputs_directory + "/0.npy", "The output.");
  return {.outputs = {{.name = "y"}},
          .sample_outputs = {{{"y", "0.npy"}}},
          .accuracy = {{.name = "y", .snr_db = 60}}};
}

// The two models differ only in their graphs, and a Core ML model is all on the Neural Engine.
LaunchResult diff_answer(const LaunchRequest& request) {
  ModelDiff diff = diff_descriptions(request.partner.value().model, request.model);
  diff.weights = WeightChange::same;
  diff.summary = "The script changed the graph.";
  if (holds_core_ml_ops(request.model.format))
    diff.predicted = PredictedChange{.base_ane_percent = 100, .ane_percent = 100};
  return {.diff = diff};
}

LaunchResult timed_answer(const LaunchRequest& request, double noise) {
  const double time = predict_ms_of(request.model_path) * noise;
  LaunchResult result = answer_with_outputs(request);
  result.record = LaunchRecord{.kind = "warm",
                               .load_ms = 10 * noise,
                               .first_predict_ms = time,
                               .median_ms = time,
                               .peak_memory_bytes = 1'000'000,
                               .predict_ms = std::vector{time, time}};
  if (request.kind == LaunchKind::turns) result.block_medians_ms.assign(blocks_in_a_launch, time);
  return result;
}

}  // namespace

LaunchResult ScriptedLauncher::launch(const LaunchRequest& request, const LaunchControl& control) const try {
  if (control.check_still_wanted) control.check_still_wanted();
  requests_.push_back(request);
  if (control.on_stage) control.on_stage(Stage::load);
  LaunchResult result = usual_answer(request);
  if (scripts_.contains(request.kind)) scripts_.at(request.kind)(request, control, result);
  return result;
} catch (const Error& error) {
  Failure failure = to_failure(error);
  failure.launch = name_of(request.kind);
  failure.stage = name_of(Stage::load);
  throw LaunchError(failure);
}

std::shared_ptr<void> ScriptedLauncher::launch_companion(const LaunchRequest& request,
                                                         const LaunchControl& control) const {
  return std::make_shared<LaunchResult>(launch(request, control));
}

std::unique_ptr<InterleavedLaunch> ScriptedLauncher::launch_interleaved(const LaunchRequest& request,
                                                                        LaunchControl control) const {
  return std::make_unique<ScriptedTurns>(launch(request, control), request.model.name, turns_);
}

void ScriptedLauncher::fail(LaunchKind kind, ErrorCode code,
                            const std::function<bool(const LaunchRequest&)>& is_hit) {
  on(kind, [code, is_hit](const LaunchRequest& request, const LaunchControl& /*control*/,
                          LaunchResult& /*result*/) {
    if (!is_hit || is_hit(request)) throw Error(code, "The script failed it.");
  });
}

std::string ScriptedLauncher::kinds() const {
  std::vector<std::string> names;
  for (const LaunchRequest& request : requests_) {
    if (request.kind > LaunchKind::stay_awake) names.push_back(name_of(request.kind));
  }
  return fmt::to_string(fmt::join(names, " "));
}

std::vector<LaunchRequest> ScriptedLauncher::requests(LaunchKind kind) const {
  std::vector<LaunchRequest> found = requests_;
  std::erase_if(found, [kind](const LaunchRequest& request) { return request.kind != kind; });
  return found;
}

LaunchResult ScriptedLauncher::usual_answer(const LaunchRequest& request) const {
  // Timings with no spread at all would give a comparison no interval.
  const double noise = 1 + (static_cast<double>(requests_.size() % 5) / 10'000);
  switch (request.kind) {
    case LaunchKind::inspect: return {.model = description_of(request)};
    case LaunchKind::fallback:
      return {.fallback =
                  Fallback{.source = request.measured ? FallbackSource::measured : FallbackSource::predicted,
                           .chip = request.job.chip,
                           .operations = std::vector<FallbackOperation>()}};
    case LaunchKind::diff: return diff_answer(request);
    case LaunchKind::settle: return {.cooldown = Cooldown{.settled = true}};
    case LaunchKind::compile: return compile_by_copying(request);
    case LaunchKind::cold:
    case LaunchKind::prime: return {.record = LaunchRecord{.kind = name_of(request.kind), .load_ms = 100}};
    case LaunchKind::warm:
    case LaunchKind::turns: return timed_answer(request, noise);
    case LaunchKind::plan:
    case LaunchKind::details:
      return {
          .operations = {{.name = "conv",
                          .type = "conv",
                          .device = allows_neural_engine(request.compute_units) ? Device::ane : Device::cpu,
                          .detail = request.kind == LaunchKind::details
                                        ? Omittable<OperationDetail>(OperationDetail())
                                        : std::nullopt}}};
    default: return answer_with_outputs(request);
  }
}

}  // namespace aneprof
