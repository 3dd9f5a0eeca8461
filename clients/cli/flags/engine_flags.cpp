#include "clients/cli/flags/engine_flags.hpp"

#include "clients/cli/flags/flag_helpers.hpp"

namespace aneprof {
namespace {

void add_switch(CLI::App& app, const std::string& flag, Omittable<bool>& field, const std::string& meaning) {
  app.add_flag_function(flag, [&field](std::int64_t count) { field = count > 0; }, meaning);
}

void add_engine_flags(CLI::App& app, const std::string& prefix, EngineOptions& options) {
  add_choice(app, prefix + "reshape-frequency", options.reshape_frequency,
             "coreml: frequent, or infrequent, which can let a flexible model use the Neural Engine");
  add_choice(app, prefix + "specialization-strategy", options.specialization_strategy,
             "coreml: standard or fast_prediction");
  add_switch(app, prefix + "low-precision-gpu-accumulation", options.low_precision_gpu_accumulation,
             "coreml: let the GPU add up in float16");
  add_field(app, prefix + "threads", options.threads, "onnxruntime, iree: the threads that share one op");
  add_switch(app, prefix + "realtime", options.realtime, "ane: time the predictions inside a real-time task");
  add_field(app, prefix + "dynamic-weights", options.dynamic_weights,
            "ane: an input that is a weight, whose rewrite is timed apart. It may be repeated")
      ->type_name("INPUT")
      ->allow_extra_args(false);
  add_field(app, prefix + "transpose", options.transpose,
            "ane, onnxruntime: an .npy weight file of a .mil to transpose. It may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false);
  add_field(app, prefix + "driver", options.driver, "iree: local-task or local-sync");
  add_field(app, prefix + "target-cpu", options.target_cpu,
            "iree: host, generic, x86-64-v2 to v4, or apple-m1 to m4");
}

}  // namespace

void add_engine_options(CLI::App& app, EngineOptions& options) {
  app.option_defaults()->group("Engine options. In `compare`, --base-threads and so on are the base's own");
  add_engine_flags(app, "--", options);
}

void add_base_engine_options(CLI::App& app, EngineOptions& options) {
  const std::string group = app.option_defaults()->get_group();
  // A group without a name is left out of the help.
  app.option_defaults()->group("");
  add_engine_flags(app, "--base-", options);
  app.option_defaults()->group(group);
}

}  // namespace aneprof
