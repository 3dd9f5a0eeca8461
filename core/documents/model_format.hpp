#pragma once

#include <cstdint>
#include <string_view>

#include "core/values/enum_names.hpp"

namespace aneprof {

// Each format is spelled like its file extension.
BOOST_DEFINE_ENUM_CLASS(ModelFormat, mlpackage, mlmodel, mlmodelc, onnx, mil, chain, mlir, tflite, aimodel,
                        aimodelc)

// Says which reader describes a model. A format of the last kind is described by an engine that runs it.
enum class FormatFamily : std::uint8_t { core_ml, onnx, read_by_its_engine };

// Describes a runtime that decides for itself which device runs each op.
struct PlacingRuntime {
  std::string_view engine;
  std::string_view title;
  // Our rules predict only Core ML. For another runtime, this says where its placement can be measured.
  std::string_view how_to_measure;
};

constexpr PlacingRuntime core_ml_runtime{.engine = "coreml", .title = "Core ML"};
constexpr PlacingRuntime core_ai_runtime{.engine = "coreai",
                                         .title = "Core AI",
                                         .how_to_measure =
                                             "On macOS 27, `aneprof fallback` measures it. For an iPhone, "
                                             "run `aneprof check --chip` on a Mac with Xcode."};

struct FormatDefinition {
  FormatFamily family;
  bool is_folder = false;
  // The model file refers to files beside it, so even a manifest of that one file is searched like a folder.
  bool comes_in_a_folder = false;
  // The format has no default for a variable size, so a job must give the shape.
  bool needs_given_shapes = false;
  // This file changes whenever the model is saved, so it is no part of the content id.
  const char* notes_file = nullptr;
  // A folder that holds this file is of this format, even if it was renamed.
  const char* marker_file = nullptr;
  PlacingRuntime runtime = core_ml_runtime;
  // The runtime's engine can compile the model for a chip that the machine does not have.
  bool compiles_for_other_chips = false;
};

// `./dev docs` writes the lists of the schemas, the Python client and the dashboard from this table.
constexpr FormatDefinition definition_of(ModelFormat format) {
  switch (format) {
    case ModelFormat::mlpackage: return {.family = FormatFamily::core_ml, .is_folder = true};
    case ModelFormat::mlmodelc:
      return {.family = FormatFamily::core_ml, .is_folder = true, .marker_file = "coremldata.bin"};
    case ModelFormat::mlmodel:
    case ModelFormat::chain: return {.family = FormatFamily::core_ml};
    case ModelFormat::mil: return {.family = FormatFamily::core_ml, .comes_in_a_folder = true};
    case ModelFormat::onnx: return {.family = FormatFamily::onnx};
    case ModelFormat::mlir: return {.family = FormatFamily::read_by_its_engine, .needs_given_shapes = true};
    case ModelFormat::aimodel:
      return {.family = FormatFamily::read_by_its_engine,
              .is_folder = true,
              .notes_file = "metadata.json",
              .marker_file = "main.mlirb",
              .runtime = core_ai_runtime,
              .compiles_for_other_chips = true};
    case ModelFormat::aimodelc:
      return {.family = FormatFamily::read_by_its_engine,
              .is_folder = true,
              .notes_file = "metadata.json",
              .runtime = core_ai_runtime};
    case ModelFormat::tflite: break;
  }
  return {.family = FormatFamily::read_by_its_engine};
}

constexpr bool is_folder(ModelFormat format) {
  return definition_of(format).is_folder;
}

constexpr bool holds_core_ml_ops(ModelFormat format) {
  return definition_of(format).family == FormatFamily::core_ml;
}

constexpr PlacingRuntime runtime_of(ModelFormat format) {
  return definition_of(format).runtime;
}

// Returns whether another runtime than Core ML places the format's ops, so that our rules say nothing of
// them.
constexpr bool has_its_own_runtime(ModelFormat format) {
  return runtime_of(format).engine != core_ml_runtime.engine;
}

// An engine with no runtime of its own, such as ONNX Runtime with its provider, leaves placement to Core ML.
inline std::string_view runtime_title_of(std::string_view engine) {
  for (const ModelFormat format : every<ModelFormat>()) {
    if (runtime_of(format).engine == engine) return runtime_of(format).title;
  }
  return core_ml_runtime.title;
}

// The Python client adds this file to a package, with the PyTorch module of each op.
constexpr const char* scopes_file_name = "aneprof_scopes.json";

}  // namespace aneprof
