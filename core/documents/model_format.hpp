#pragma once

#include <cstdint>

#include "core/values/enum_names.hpp"

namespace aneprof {

// Each format is spelled like its file extension.
BOOST_DEFINE_ENUM_CLASS(ModelFormat, mlpackage, mlmodel, mlmodelc, onnx, mil, chain, mlir, tflite, aimodel,
                        aimodelc)

// Says which reader describes a model. The last two are described by their engines.
enum class FormatFamily : std::uint8_t { core_ml, onnx, imported, core_ai };

struct FormatDefinition {
  FormatFamily family;
  bool is_folder = false;
  // The model file refers to files beside it, so even a manifest of that one file is searched like a folder.
  bool comes_in_a_folder = false;
  // The format has no default for a variable size, so a job must give the shape.
  bool needs_given_shapes = false;
  // This file changes whenever the model is saved, so it is no part of the content id.
  const char* notes_file = nullptr;
};

// `./dev docs` writes the lists of the schemas, the Python client and the dashboard from this table.
constexpr FormatDefinition definition_of(ModelFormat format) {
  switch (format) {
    case ModelFormat::mlpackage:
    case ModelFormat::mlmodelc: return {.family = FormatFamily::core_ml, .is_folder = true};
    case ModelFormat::mlmodel:
    case ModelFormat::chain: return {.family = FormatFamily::core_ml};
    case ModelFormat::mil: return {.family = FormatFamily::core_ml, .comes_in_a_folder = true};
    case ModelFormat::onnx: return {.family = FormatFamily::onnx};
    case ModelFormat::mlir: return {.family = FormatFamily::imported, .needs_given_shapes = true};
    case ModelFormat::aimodel:
    case ModelFormat::aimodelc:
      return {.family = FormatFamily::core_ai, .is_folder = true, .notes_file = "metadata.json"};
    case ModelFormat::tflite: break;
  }
  return {.family = FormatFamily::imported};
}

constexpr bool is_folder(ModelFormat format) {
  return definition_of(format).is_folder;
}

constexpr bool holds_core_ml_ops(ModelFormat format) {
  return definition_of(format).family == FormatFamily::core_ml;
}

constexpr bool is_for_core_ai(ModelFormat format) {
  return definition_of(format).family == FormatFamily::core_ai;
}

// The Python client adds this file to a package, with the PyTorch module of each op.
constexpr const char* scopes_file_name = "aneprof_scopes.json";

}  // namespace aneprof
