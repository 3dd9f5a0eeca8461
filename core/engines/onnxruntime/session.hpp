#pragma once

#include <filesystem>
#include <optional>

#include "core/engines/engine.hpp"

// This module is the only code that calls ONNX Runtime.
namespace aneprof {

// Loads the library on demand, so that launches that do not use it pay nothing. Returns its version.
std::string load_onnxruntime();

constexpr std::string_view core_ml_provider_name = "CoreMLExecutionProvider";
bool has_core_ml_provider();

struct CoreMlProvider {
  ComputeUnits compute_units = ComputeUnits::all;
  // The provider keeps each partition here once it has compiled it.
  std::filesystem::path cache;
};

struct SessionSettings {
  std::optional<int> threads;
  // If this is set, the model is optimised and saved here. Otherwise the model is assumed to be optimised.
  std::filesystem::path optimise_into;
  // This is true if the model uses the lowering's names for its outputs and states.
  bool is_lowered = false;
  // If this is false, the runtime's threads spin for a while after each prediction.
  bool idles_at_once = false;
  // This is true if the session makes too few predictions to repay packing its weights for speed.
  bool is_brief = false;
  // If set, the profiler records every prediction.
  std::filesystem::path trace_prefix;
  // With a provider, the model is optimised at each load, since compiled partitions cannot be saved with it.
  std::optional<CoreMlProvider> core_ml;
};

class Session : public LoadedModel {
 public:
  // Stops the profiler and returns the file that it wrote.
  virtual std::filesystem::path finish_trace() = 0;
};

std::unique_ptr<Session> open_session(const std::filesystem::path& model, const SessionSettings& settings);

}  // namespace aneprof
