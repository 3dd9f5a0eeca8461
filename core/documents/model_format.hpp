#pragma once

#include <cstdint>

#include "core/values/enum_names.hpp"

namespace aneprof {

// Each format is spelled like its file extension.
BOOST_DEFINE_ENUM_CLASS(ModelFormat, mlpackage, mlmodel, mlmodelc, onnx, mil, chain, mlir, tflite)

// Says which reader describes a model. An `imported` model is described by the engine that imports it.
enum class FormatFamily : std::uint8_t { core_ml, onnx, imported };

struct FormatDefinition {
  FormatFamily family;
  bool is_folder = false;
  // The model file refers to files beside it, so even a manifest of that one file is searched like a folder.
  bool comes_in_a_folder = false;
  // The format has no default for a variable size, so a job must give the shape.
  bool needs_given_shapes = false;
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

// The Python client adds this file to a package, with the PyTorch module of each op.
constexpr const char* scopes_file_name = "aneprof_scopes.json";

}  // namespace aneprof
