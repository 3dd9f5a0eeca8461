#include <onnx.pb.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "core/engines/engine.hpp"
#include "core/engines/onnxruntime/attribution.hpp"
#include "core/engines/onnxruntime/lowering/lowered_names.hpp"
#include "core/engines/onnxruntime/lowering/lowering.hpp"
#include "core/engines/onnxruntime/partition_plan.hpp"
#include "core/engines/onnxruntime/probed_model.hpp"
#include "core/engines/onnxruntime/profiler_trace.hpp"
#include "core/engines/onnxruntime/session.hpp"
#include "core/model/onnx/onnx_reader.hpp"
#include "core/model/protobuf/protobuf_file.hpp"
#include "core/system/files.hpp"

namespace aneprof {
namespace {

namespace fs = std::filesystem;

// The trace takes about a kilobyte for each node in each run, so profiling is kept short.
constexpr int max_profiled_runs = 20;
constexpr std::chrono::milliseconds profiling_budget(300);

bool needs_lowering(const LaunchRequest& request) {
  return request.model.format != ModelFormat::onnx;
}

// Returns the path of the ONNX model that goes into the optimiser.
fs::path source_path(const LaunchRequest& request) {
  return needs_lowering(request) ? fs::path(request.cache_directory) / "lowered.onnx"
                                 : fs::path(request.model_path);
}

fs::path optimised_path(const LaunchRequest& request) {
  return fs::path(request.cache_directory) / "optimised.onnx";
}

// A reference has the setting of the model that it is for, but must be computed in float32.
bool uses_core_ml(const LaunchRequest& request) {
  return !needs_lowering(request) && request.compute_units != ComputeUnits::cpu_only &&
         request.kind != LaunchKind::reference;
}

SessionSettings settings_for(const LaunchRequest& request) {
  SessionSettings settings{.threads = request.job.engine_options.threads,
                           .is_lowered = needs_lowering(request),
                           .idles_at_once = request.kind == LaunchKind::turns};
  if (uses_core_ml(request))
    settings.core_ml = {.compute_units = request.compute_units,
                        .cache = fs::path(request.cache_directory) / "core-ml"};
  return settings;
}

std::vector<Reading> lower(const LaunchRequest& request, Float16Values float16_values,
                           const fs::path& destination, const ProbePlan& probes = nullptr) {
  CoreMlModel model = read_coreml_model(request.model_path, request.model.format);
  transpose_weights(model, request.job.engine_options.transpose.value_or(std::vector<std::string>()));
  return lower_to_onnx(model, request.job.function, float16_values, destination, probes);
}

// With external weights, ONNX Runtime 1.24 saves a subgraph's initializers twice, then refuses its own file.
void drop_repeated_initializers(const fs::path& file) {
  onnx_format::Model model = read_onnx_file(file);
  bool has_changed = false;
  for_each_node(*model.mutable_graph(), [&](onnx_format::Node& node) {
    for (onnx_format::Attribute& attribute : *node.mutable_attributes()) {
      std::set<std::string> later;
      for (int index = attribute.graph().initializers_size(); index-- > 0;) {
        if (later.insert(attribute.graph().initializers(index).name()).second) continue;
        attribute.mutable_graph()->mutable_initializers()->DeleteSubrange(index, 1);
        has_changed = true;
      }
    }
  });
  if (has_changed) write_protobuf_file(file, model);
}

std::vector<OperationResult> list_lowered_operations(const LaunchRequest& request) {
  std::vector<OperationResult> operations;
  for_each_stage(read_coreml_model(request.model_path, request.model.format),
                 [&](const CoreMlModel& stage, const std::string& stage_name) {
                   const auto add = [&](const std::string& name, const std::string& type) {
                     operations.push_back({.name = name, .type = type, .device = Device::cpu});
                     if (!stage_name.empty()) operations.back().stage = stage_name;
                   };
                   if (stage.suppression) add(stage.suppression->confidence_output, stage.description.type);
                   if (!stage.program) return;
                   for_each_operation(
                       function_of(stage, stage_name.empty() ? request.job.function : std::nullopt).body,
                       [&](const Operation& operation) {
                         if (!operation.is_constant()) add(operation.name(), operation.type);
                       });
                 });
  return operations;
}

std::vector<OperationResult> list_nodes(onnx_format::Graph& source) {
  std::vector<OperationResult> operations;
  for_each_node(source, [&](const onnx_format::Node& node) {
    if (node.type() != "Constant")
      operations.push_back({.name = first_output(node), .type = node.type(), .device = Device::cpu});
  });
  return operations;
}

std::string trace_of_some_runs(const fs::path& model, const LaunchRequest& request, InputValues inputs) {
  const TemporaryDirectory directory(request.cache_directory);
  SessionSettings settings = settings_for(request);
  settings.trace_prefix = directory.path() / "trace";
  const auto session = open_session(model, settings);
  session->set_inputs(std::move(inputs));
  session->predict();
  const auto deadline = std::chrono::steady_clock::now() + profiling_budget;
  for (int run = 0; run < max_profiled_runs; ++run) {
    session->predict();
    if (std::chrono::steady_clock::now() > deadline) break;
  }
  return read_file(session->finish_trace());
}

// Returns each node's time in each run. The first run is left out, because it allocates memory.
NodeTimes profile_nodes(const fs::path& model, const LaunchRequest& request, InputValues inputs) {
  NodeTimes runs = parse_profiler_trace(trace_of_some_runs(model, request, std::move(inputs)));
  if (runs.size() < 2)
    throw Error(ErrorCode::predict_failed, "ONNX Runtime's profiler recorded no whole run.");
  runs.erase(runs.begin());
  return runs;
}

class OnnxRuntimeEngine : public Engine {
 public:
  EngineInfo info() const override {
    if (has_core_ml_provider())
      return {
          .version = version_,
          .devices = {Device::cpu, Device::gpu, Device::ane},
          .compute_units = {core_ml_compute_units.begin(), core_ml_compute_units.end()},
          .acceleration = Acceleration{.formats = {ModelFormat::onnx}},
          .note = "With any setting but cpu_only, it hands the parts of an .onnx that it can to Core ML."};
    return {.version = version_,
            .devices = {Device::cpu},
            .compute_units = {ComputeUnits::cpu_only},
            .acceleration = Acceleration{.formats = {ModelFormat::onnx},
                                         .reason = "Its other settings need a Mac, and an ONNX Runtime that "
                                                   "was built with --use_coreml, as Homebrew's is."}};
  }

  std::unique_ptr<LoadedModel> load(const LaunchRequest& request) override {
    SessionSettings settings = settings_for(request);
    if (settings.core_ml) return open_session(request.model_path, settings);
    if (request.kind == LaunchKind::warm || request.kind == LaunchKind::turns ||
        request.kind == LaunchKind::outputs ||
        (request.kind == LaunchKind::accuracy && !needs_lowering(request)))
      return open_session(optimised_path(request), settings);
    if (request.kind == LaunchKind::reference && !needs_lowering(request))
      return open_session(request.model_path, settings);
    if (request.kind == LaunchKind::reference || request.kind == LaunchKind::accuracy)
      return load_probed(request, nullptr);

    if (needs_lowering(request)) lower(request, Float16Values::widened, source_path(request));
    settings.optimise_into = optimised_path(request);
    std::unique_ptr<LoadedModel> session = open_session(source_path(request), settings);
    drop_repeated_initializers(settings.optimise_into);
    return session;
  }

  // This skips optimisation, so that each value that the model names is really computed.
  std::unique_ptr<LoadedModel> load_probed(const LaunchRequest& request, const ProbePlan& probes) override {
    if (!needs_lowering(request)) return load(request);
    const fs::path path = fs::path(request.cache_directory) / (name_of(request.kind) + ".onnx");
    const Float16Values rounding =
        request.rounds_float32 ? Float16Values::all_rounded : Float16Values::rounded;
    std::vector<Reading> readings = lower(
        request, request.kind == LaunchKind::reference ? Float16Values::widened : rounding, path, probes);
    SessionSettings settings = settings_for(request);
    // A simulation has two sessions, and the idle one's threads would spin on the other's cores.
    settings.idles_at_once = true;
    settings.is_brief = true;
    return with_readings(open_session(path, settings), std::move(readings));
  }

  Plan plan(const LaunchRequest& request, const std::function<InputValues()>& make_inputs) override {
    if (uses_core_ml(request))
      return plan_of_partitions(trace_of_some_runs(request.model_path, request, make_inputs()));
    onnx_format::Model source = read_onnx_outline(source_path(request));
    onnx_format::Model optimised = read_onnx_file(optimised_path(request));
    const Attribution attribution(*source.mutable_graph(), *optimised.mutable_graph(),
                                  needs_lowering(request) ? owner_of_value : nullptr);

    const fs::path renamed = fs::path(request.cache_directory) / "profiled.onnx";
    write_protobuf_file(renamed, optimised);
    std::vector<OperationResult> operations =
        needs_lowering(request) ? list_lowered_operations(request) : list_nodes(*source.mutable_graph());
    attribution.assign_times(profile_nodes(renamed, request, make_inputs()), operations);
    return {.operations = std::move(operations)};
  }

 private:
  std::string version_ = load_onnxruntime();
};

}  // namespace

EngineKind onnxruntime_engine() {
  return {.name = std::string(onnxruntime_engine_name),
          .formats = {ModelFormat::mlpackage, ModelFormat::mlmodel, ModelFormat::mlmodelc, ModelFormat::onnx,
                      ModelFormat::mil},
          .options = {"threads", "transpose"},
          .start = []() -> std::unique_ptr<Engine> { return std::make_unique<OnnxRuntimeEngine>(); }};
}

}  // namespace aneprof
