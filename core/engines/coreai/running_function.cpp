#include "core/engines/coreai/running_function.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/engines/coreai/runner_process.hpp"
#include "core/model/graph/data_type.hpp"

namespace aneprof::coreai {
namespace {

using nlohmann::json;

class RunningFunction : public LoadedModel {
 public:
  explicit RunningFunction(const LaunchRequest& request) : runner_(request.cache_directory) {
    // The cache also holds a fallback, and only a load that compiles tells why it happened.
    const bool profiles = request.kind == LaunchKind::plan;
    load_ms_ = runner_.call(
        "load",
        {{"path", request.model_path},
         {"function", request.job.function.value_or(request.model.default_function.value_or("main"))},
         {"compute_units", name_of(request.compute_units)},
         {"is_cold", profiles || request.kind == LaunchKind::cold || request.kind == LaunchKind::prime},
         {"profiles", profiles},
         {"records", request.lasting_directory}},
        ErrorCode::load_failed, "Core AI could not load the model. It said: ");
  }

  void set_inputs(InputValues inputs) override {
    json tensors = json::array();
    for (const auto& [name, tensor] : inputs.tensors) {
      const std::filesystem::path file = runner_.folder() / fmt::format("input-{}.bin", tensors.size());
      write_file(file, tensor.bytes());
      tensors.push_back(
          {{"name", name}, {"dtype", name_of(tensor.type())}, {"shape", tensor.shape()}, {"file", file}});
    }
    const json assumed = call("set_inputs", {{"tensors", tensors}});
    for (const auto& [name, shape] : assumed.items()) {
      warnings_.push_back(make_warning(WarningCode::assumed_shape,
                                       fmt::format("State {:?} has a variable size, and was given the shape "
                                                   "{}, from the longest axis of any input.",
                                                   name, shape.get<Shape>())));
    }
  }

  void predict() override { time_prediction(); }

  double time_prediction() override { return time_loop({.least = 1, .most = 1}).at(0); }

  std::vector<double> time_loop(const LoopPlan& plan) override {
    return call("time_loop", {{"warmup_iterations", plan.warmup_iterations},
                              {"warmup_s", plan.warmup_s},
                              {"least", plan.least},
                              {"most", plan.most},
                              {"budget_s", plan.budget_s}});
  }

  std::vector<NamedTensor> outputs() override {
    std::vector<NamedTensor> tensors;
    for (const json& output : call("save_outputs")) {
      const DataType type = data_type_named(output.at("dtype").get<std::string>());
      if (facts_of(type).bits < 8) continue;
      tensors.push_back({.name = output.at("name"),
                         .tensor = Tensor(type, output.at("shape").get<Shape>(),
                                          read_file(output.at("file").get<std::string>()))});
    }
    return tensors;
  }

  // The worker's own figures would count Python's start, and leave out its memory.
  void add_figures(LaunchResult& result) override {
    LaunchRecord& record = result.record.value();
    record.load_ms = load_ms_;
    record.peak_memory_bytes = call("peak_memory").get<std::int64_t>();
    record.peak_neural_memory_bytes.reset();
    std::ranges::move(warnings_, std::back_inserter(result.warnings));
  }

  json call(std::string_view name, const json& arguments = json::object()) {
    return runner_.call(name, arguments, ErrorCode::predict_failed,
                        "Core AI could not run the model on these inputs. It said: ");
  }

 private:
  CoreAiRunner runner_;
  double load_ms_ = 0;
  std::vector<Warning> warnings_;
};

OperationResult operation_of(const json& row) {
  OperationResult operation{.name = row.at("name"), .type = row.at("type")};
  if (row.at("device").is_string()) operation.device = enum_named<Device>(row["device"].get<std::string>());
  if (row.at("time_ms").is_number()) operation.time_ms = row["time_ms"].get<double>();
  if (row.at("refusal").is_string())
    operation.detail =
        OperationDetail{.validation_messages = {{name_of(Device::ane), row["refusal"].get<std::string>()}}};
  return operation;
}

void warn_of_other_devices(Plan& plan, ComputeUnits units) {
  const Device unwanted = units == ComputeUnits::cpu_and_gpu ? Device::ane : Device::gpu;
  const auto count = std::ranges::count(plan.operations, unwanted, &OperationResult::device);
  const bool missed_the_ane = units == ComputeUnits::cpu_and_neural_engine && plan.ane_regions == 0;
  if (units == ComputeUnits::all || (count == 0 && !missed_the_ane)) return;
  plan.warnings.push_back(make_warning(
      WarningCode::other_device,
      fmt::format("To Core AI a setting is only a preference, and {}. `aneprof fallback` says why.",
                  count == 0 ? "no part of the model ran on the Neural Engine"
                             : fmt::format("{} of {} ops ran on the {}", count, plan.operations.size(),
                                           unwanted == Device::gpu ? "GPU" : "Neural Engine"))));
}

}  // namespace

std::unique_ptr<LoadedModel> load_function(const LaunchRequest& request) {
  return std::make_unique<RunningFunction>(request);
}

Plan plan_function(const LaunchRequest& request, InputValues inputs) {
  RunningFunction function(request);
  function.set_inputs(std::move(inputs));
  const json found = function.call("plan");
  Plan plan;
  std::ranges::transform(found.at("operations"), std::back_inserter(plan.operations), operation_of);
  if (found.value("ane_regions", json()).is_number())
    plan.ane_regions = found["ane_regions"].get<std::int64_t>();
  for (const json& gap : found.at("gaps")) {
    plan.warnings.push_back(make_warning(
        WarningCode::details_unavailable,
        fmt::format(
            "The times stand, but Core AI's private records of the ops could not be read on this system. {}",
            gap.get<std::string>())));
  }
  warn_of_other_devices(plan, request.compute_units);
  return plan;
}

}  // namespace aneprof::coreai
