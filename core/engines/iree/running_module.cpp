#include "core/engines/iree/running_module.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "core/engines/iree/compiled_module.hpp"
#include "core/engines/iree/mlir_outline.hpp"
#include "core/model/graph/npy.hpp"
#include "core/system/files.hpp"
#include "core/system/mapped_file.hpp"

namespace aneprof::iree {
namespace {

using Words = std::vector<std::string>;

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

Words loading_flags(const EngineOptions& options) {
  const std::string driver = options.driver.value_or(default_iree_driver);
  Words flags = {fmt::format("--module={}", module_name), "--device=" + driver};
  if (driver == default_iree_driver && options.threads) {
    flags.push_back(fmt::format("--task_topology_group_count={}", *options.threads));
  } else if (options.threads.value_or(1) > 1) {
    throw Error(ErrorCode::invalid_request, "The driver {} has one thread, so its `threads` can only be 1.",
                driver);
  }
  return flags;
}

std::string input_flag(const MlirValue& input, const Tensor& tensor, const std::string& file) {
  if (!input.shape) {
    return is_floating(tensor.type()) ? fmt::format("--input={}", tensor.numbers().at(0))
                                      : fmt::format("--input={}", tensor.integers().at(0));
  }
  std::string element = input.element == "index" ? "i64" : input.element;
  if (tensor.type() == DataType::float32) element = "f32";
  return fmt::format("--input={}{}{}=@{}", fmt::join(tensor.shape(), "x"), tensor.shape().empty() ? "" : "x",
                     element, file);
}

// Only an .npy records a shape, but the runtime cannot write one for bfloat16. Raw bytes need a fixed shape.
bool comes_raw(const Feature& output) {
  return output.dtype == name_of(DataType::bfloat16) && output.shape &&
         std::ranges::count(*output.shape, unknown_size) == 0;
}

std::string output_file(const Feature& output, std::size_t place) {
  return fmt::format("output-{}.{}", place, comes_raw(output) ? "bin" : "npy");
}

Tensor output_of(const Feature& output, std::string_view file) {
  const DataType declared = data_type_named(output.dtype.value_or(""));
  if (comes_raw(output)) return {declared, output.shape.value(), std::string(file)};
  Tensor tensor = parse_npy(file);
  // The runtime loses an integer's signedness, so the declared type is restored when the widths match.
  if (facts_of(declared).bits != facts_of(tensor.type()).bits) return tensor;
  return {declared, tensor.shape(), tensor.bytes()};
}

class RunningModule : public LoadedModel {
 public:
  explicit RunningModule(const LaunchRequest& request)
      : workshop_(request.cache_directory),
        function_(request.job.function),
        signature_(signature_of(request.model, request.job.function)),
        least_warmup_iterations_(request.job.warmup_iterations.value_or(0)),
        loading_flags_(loading_flags(request.job.engine_options)),
        flags_(loading_flags_) {
    if (request.kind == LaunchKind::cold || request.kind == LaunchKind::prime)
      breakdown_ = compile_module(request, workshop_);
    // To list its benchmarks, the tool loads the module and runs its initialisers.
    breakdown_.load_ms = run("load", benchmarker, {"--benchmark_list_tests=true"}, ErrorCode::load_failed);
  }

  void set_inputs(InputValues inputs) override {
    const MappedFile source(source_of_module(workshop_));
    const MlirOutline outline = outline_of(source.bytes());
    // An importer names an ONNX model's one function after its graph.
    const MlirFunction* function = outline.find(outline.functions.size() == 1 ? std::nullopt : function_);
    if (function == nullptr)
      throw Error(ErrorCode::invalid_model, "The module has no public function to run.");
    if (function->inputs.size() != inputs.tensors.size()) {
      throw Error(ErrorCode::invalid_input,
                  "The imported function takes {} inputs, and the model {} tensors.", function->inputs.size(),
                  inputs.tensors.size());
    }
    flags_ = loading_flags_;
    flags_.push_back("--function=" + function->name);
    for (std::size_t place = 0; place < inputs.tensors.size(); ++place) {
      Tensor tensor = std::move(inputs.tensors[place].tensor);
      // The compiler demotes the function's float64 inputs to float32, so the data must match.
      if (tensor.type() == DataType::float64) tensor = std::move(tensor).converted_to(DataType::float32);
      const std::string file = fmt::format("input-{}.bin", place);
      write_file(workshop_.path_of(file), tensor.bytes());
      flags_.push_back(input_flag(function->inputs[place], tensor, file));
    }
  }

  // Does nothing, because an untimed prediction runs when outputs() is called.
  void predict() override {}

  double time_prediction() override {
    constexpr double dearest_to_repeat_ms = 100;
    constexpr int trial_count = 5;
    const double first_ms = usual_ms_ = benchmark("first_predict", 1, 0).front();
    if (first_ms < dearest_to_repeat_ms) usual_ms_ = std::ranges::min(benchmark("estimate", trial_count, 0));
    return first_ms;
  }

  // The tool needs a count in advance, so the time budget is converted to a count with an estimated latency.
  std::vector<double> time_loop(const LoopPlan& plan) override {
    if (plan.most == 0) return {};
    const double affordable = plan.budget_s * 1000 / std::max(usual_ms_, 1e-6);
    const auto count = static_cast<std::int64_t>(std::clamp<double>(affordable, plan.least, plan.most));
    // Each block of a paired comparison runs in a new process, which needs the job's warm-up again.
    const std::int64_t untimed = std::max(plan.warmup_iterations, least_warmup_iterations_);
    std::vector<double> samples = benchmark("predict", untimed + count, plan.warmup_s);
    samples.erase(samples.begin(), samples.begin() + untimed);
    return samples;
  }

  std::vector<NamedTensor> outputs() override {
    Words flags;
    for (std::size_t place = 0; place < signature_.outputs.size(); ++place) {
      flags.push_back("--output=@" + output_file(signature_.outputs[place], place));
    }
    workshop_.run("outputs", runner, flags_ + flags, ErrorCode::predict_failed);
    std::vector<NamedTensor> tensors;
    for (const Feature& output : signature_.outputs) {
      const MappedFile file(workshop_.path_of(output_file(output, tensors.size())));
      tensors.push_back({.name = output.name, .tensor = output_of(output, file.bytes())});
    }
    return tensors;
  }

  void add_figures(LaunchResult& result) override {
    LaunchRecord& record = result.record.value();
    record.breakdown = breakdown_;
    record.load_ms =
        breakdown_.import_ms.value_or(0) + breakdown_.compile_ms.value_or(0) + breakdown_.load_ms.value_or(0);
    record.peak_memory_bytes = peak_memory_bytes_;
  }

 private:
  double run(const std::string& step, const Tool& tool, const Words& flags, ErrorCode fault) {
    const ToolRun done = workshop_.run(step, tool, flags_ + flags, fault);
    // The timed loop's memory is left out, because its process also holds a report for each prediction.
    if (step != "predict") peak_memory_bytes_ = std::max(peak_memory_bytes_, done.peak_memory_bytes);
    return done.milliseconds;
  }

  // Runs one iteration in each benchmark repetition, so that each sample is one prediction.
  std::vector<double> benchmark(const std::string& step, std::int64_t count, double warmup_s) {
    const std::string report = "benchmark.json";
    Words flags = {"--benchmark_min_time=1x", fmt::format("--benchmark_repetitions={}", count),
                   "--time_unit=ms", "--benchmark_display_aggregates_only=true", "--benchmark_out=" + report};
    if (warmup_s > 0) flags.push_back(fmt::format("--benchmark_min_warmup_time={}", warmup_s));
    run(step, benchmarker, flags, ErrorCode::predict_failed);
    std::vector<double> samples;
    const nlohmann::json document =
        nlohmann::json::parse(read_file(workshop_.path_of(report)), nullptr, false);
    for (const nlohmann::json& row :
         document.is_object() ? document.at("benchmarks") : nlohmann::json::array()) {
      if (row.value("run_type", "") == "iteration") samples.push_back(row.at("real_time"));
    }
    if (std::ssize(samples) == count) return samples;
    throw Error(ErrorCode::predict_failed, "{} reported {} of {} predictions.", benchmarker.name,
                samples.size(), count);
  }

  Workshop workshop_;
  std::optional<std::string> function_;
  Signature signature_;
  std::int64_t least_warmup_iterations_;
  Words loading_flags_;
  Words flags_;
  Breakdown breakdown_;
  double usual_ms_ = 0;
  std::int64_t peak_memory_bytes_ = 0;
};

}  // namespace

std::unique_ptr<LoadedModel> load_module(const LaunchRequest& request) {
  return std::make_unique<RunningModule>(request);
}

}  // namespace aneprof::iree
