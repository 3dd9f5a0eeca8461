#include "core/engines/onnxruntime/onnxruntime_engine.hpp"

#include <onnx.pb.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "core/engines/onnxruntime/attribution.hpp"
#include "core/engines/onnxruntime/lowering/lowering.hpp"
#include "core/engines/onnxruntime/profiler_trace.hpp"
#include "core/engines/onnxruntime/session.hpp"
#include "core/model/coreml_reader.hpp"
#include "core/model/onnx_reader.hpp"
#include "core/model/protobuf_file.hpp"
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

// The ONNX model that goes into the optimiser.
fs::path source_path(const LaunchRequest& request) {
  return needs_lowering(request) ? fs::path(request.cache_directory) / "lowered.onnx"
                                 : fs::path(request.model_path);
}

fs::path optimised_path(const LaunchRequest& request) {
  return fs::path(request.cache_directory) / "optimised.onnx";
}

bool has_nested_graphs(const ModelDescription& model) {
  constexpr std::array nesting_ops = {"If", "Loop", "Scan", "SequenceMap", "cond", "while_loop"};
  return std::ranges::any_of(nesting_ops, [&](const char* type) { return model.op_counts.contains(type); });
}

const Function& chosen_function(const CoreMlModel& model, const LaunchRequest& request) {
  if (model.description.type != "ml_program") {
    throw Error(ErrorCode::unsupported_model,
                "A model of type {} runs only on Core ML. The onnxruntime engine takes ML Programs: convert "
                "with convert_to=\"mlprogram\".",
                model.description.type);
  }
  const std::string name = request.job.function.value_or(model.description.default_function.value_or("main"));
  const auto& functions = model.programs.front().functions;
  if (!functions.contains(name))
    throw Error(ErrorCode::invalid_model, "The program has no function {:?}.", name);
  return functions.at(name);
}

std::vector<OperationResult> list_operations(const LaunchRequest& request, onnx_format::Graph& source) {
  std::vector<OperationResult> operations;
  if (needs_lowering(request)) {
    const CoreMlModel model = read_coreml_model(request.model_path, request.model.format);
    for_each_operation(chosen_function(model, request).body, [&](const Operation& operation) {
      if (!operation.is_constant())
        operations.push_back({.name = operation.name(), .type = operation.type, .device = Device::cpu});
    });
  } else {
    for_each_node(source, [&](const onnx_format::Node& node) {
      if (node.type() != "Constant")
        operations.push_back({.name = first_output(node), .type = node.type(), .device = Device::cpu});
    });
  }
  return operations;
}

// Each run's time for each node, but for the first run, which allocates.
NodeTimes profile_nodes(const fs::path& model, const LaunchRequest& request, InputValues inputs) {
  const TemporaryDirectory directory(request.cache_directory);
  const auto session = open_session(
      model, {.threads = request.job.engine_options.threads, .trace_prefix = directory.path() / "trace"});
  session->set_inputs(std::move(inputs));
  session->predict();
  const auto deadline = std::chrono::steady_clock::now() + profiling_budget;
  for (int run = 0; run < max_profiled_runs; ++run) {
    session->predict();
    if (std::chrono::steady_clock::now() > deadline) break;
  }
  NodeTimes runs = parse_profiler_trace(read_file(session->finish_trace()));
  if (runs.size() < 2)
    throw Error(ErrorCode::predict_failed, "ONNX Runtime's profiler recorded no whole run.");
  runs.erase(runs.begin());
  return runs;
}

class OnnxRuntimeEngine : public Engine {
 public:
  EngineInfo info() const override {
    return {.name = "onnxruntime",
            .version = version_,
            .available = true,
            .formats = {ModelFormat::mlpackage, ModelFormat::mlmodel, ModelFormat::onnx},
            .devices = {Device::cpu},
            .compute_units = {ComputeUnits::cpu_only}};
  }

  std::unique_ptr<LoadedModel> load(const LaunchRequest& request) override {
    SessionSettings settings{.threads = request.job.engine_options.threads};
    if (request.kind == LaunchKind::warm) return open_session(optimised_path(request), settings);

    if (needs_lowering(request)) {
      const CoreMlModel model = read_coreml_model(request.model_path, request.model.format);
      Weights weights(model.directory);
      lower_to_onnx(chosen_function(model, request), weights, source_path(request));
    }
    settings.optimise_into = optimised_path(request);
    // Saving them apart, ONNX Runtime 1.24 lists a nested graph's weights twice, and then refuses its own
    // file.
    settings.save_weights_apart = !has_nested_graphs(request.model);
    return open_session(source_path(request), settings);
  }

  std::vector<OperationResult> plan(const LaunchRequest& request,
                                    const std::function<InputValues()>& make_inputs) override {
    onnx_format::Model source = read_onnx_file(source_path(request));
    onnx_format::Model optimised = read_onnx_file(optimised_path(request));
    const Attribution attribution(*source.mutable_graph(), *optimised.mutable_graph(),
                                  needs_lowering(request) ? operation_of_lowered_value : nullptr);

    const fs::path renamed = fs::path(request.cache_directory) / "profiled.onnx";
    write_protobuf_file(renamed, optimised);
    std::vector<OperationResult> operations = list_operations(request, *source.mutable_graph());
    attribution.assign_times(profile_nodes(renamed, request, make_inputs()), operations);
    return operations;
  }

 private:
  std::string version_ = load_onnxruntime();
};

}  // namespace

std::unique_ptr<Engine> start_onnxruntime() {
  return std::make_unique<OnnxRuntimeEngine>();
}

}  // namespace aneprof
