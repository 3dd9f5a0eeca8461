#pragma once

#include <filesystem>
#include <optional>

#include "core/engines/engine.hpp"

// The only code that calls ONNX Runtime.
namespace aneprof {

// Loads the library, which no other launch should pay for, and returns its version.
std::string load_onnxruntime();

struct SessionSettings {
  std::optional<int> threads;
  // If set, optimise the model and save the outcome here. Otherwise it is taken as optimised already.
  std::filesystem::path optimise_into;
  // Whether the model has the lowering's names for its outputs and states.
  bool is_lowered = false;
  // Otherwise its threads spin for a while after each prediction.
  bool idles_at_once = false;
  // If set, the profiler records every prediction.
  std::filesystem::path trace_prefix;
};

class Session : public LoadedModel {
 public:
  // Stops the profiler and returns the file that it wrote.
  virtual std::filesystem::path finish_trace() = 0;
};

std::unique_ptr<Session> open_session(const std::filesystem::path& model, const SessionSettings& settings);

}  // namespace aneprof
