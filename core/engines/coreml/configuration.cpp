#include "core/engines/coreml/configuration.hpp"

#include "core/engines/coreml/conventions.hpp"
#include "core/engines/objc/foundation.hpp"

namespace aneprof::coreml {
namespace {

using namespace objc;

// These are values of MLReshapeFrequencyHint and MLSpecializationStrategy. The default of each is 0.
constexpr sel::Integer infrequent = 1;
constexpr sel::Integer fast_prediction = 1;

void set_hints(Id configuration, const EngineOptions& options) {
  const bool reshapes_seldom = options.reshape_frequency == ReshapeFrequency::infrequent;
  const bool specialises = options.specialization_strategy == SpecializationStrategy::fast_prediction;
  if (!reshapes_seldom && !specialises) return;
  const Object hints = send(sel::new_hints);
  if (reshapes_seldom) send(hints, sel::set_reshape_frequency, infrequent);
  if (specialises) {
    require_macos_15(hints, sel::set_specialization_strategy, "`specialization_strategy`");
    send(hints, sel::set_specialization_strategy, fast_prediction);
  }
  // The hints are attached last, because the setter copies them.
  send(configuration, sel::set_optimization_hints, hints);
}

}  // namespace

Object make_configuration(const LaunchRequest& request) {
  const EngineOptions& options = request.job.engine_options;
  Object configuration = send(sel::new_configuration);
  send(configuration, sel::set_compute_units, code_of(request.compute_units));
  send(configuration, sel::set_low_precision_accumulation,
       options.low_precision_gpu_accumulation.value_or(false));
  set_hints(configuration, options);
  if (const std::optional<std::string> function = function_to_select(request)) {
    require_macos_15(configuration, sel::set_function_name, "Choosing a function");
    send(configuration, sel::set_function_name, make_string(*function));
  }
  return configuration;
}

Object load_model(const LaunchRequest& request, Id configuration) {
  require_compiled_model(request.model_path);
  Id error = nullptr;
  Object model = send(sel::load_model, make_file_url(request.model_path), configuration, &error);
  if (model == nullptr) throw_refusal(ErrorCode::load_failed, "load the model", error_text(error));
  return model;
}

void require_macos_15(Id object, const Declaration& method, std::string_view purpose) {
  if (!responds_to(object, method))
    throw Error(ErrorCode::load_failed, "{} needs macOS 15 or later.", purpose);
}

}  // namespace aneprof::coreml
