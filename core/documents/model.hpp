#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/model_format.hpp"
#include "core/documents/warning.hpp"
#include "core/values/digest.hpp"
#include "core/values/error.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(FeatureKind, tensor, image, number, string, dictionary, sequence, other)

using Shape = std::vector<std::int64_t>;
constexpr std::int64_t unknown_size = -1;

struct SizeRange {
  std::int64_t min = 0;
  std::optional<std::int64_t> max;
};

BOOST_DEFINE_ENUM_CLASS(InputRole, indices, mask, additive_mask, position, length, default_value)

// Describes the values that suit an input, judging by how the model uses that input.
struct ValueHint {
  InputRole role = InputRole::indices;
  double low = 0;
  double high = 0;
  // These are set if the input is a length that follows the size of another input's axis.
  Omittable<std::string> length_of;
  Omittable<int> length_axis;
};

// A feature is an input, output or state of a model.
struct Feature {
  std::string name;
  FeatureKind kind = FeatureKind::other;
  std::optional<std::string> dtype;
  std::optional<Shape> shape;
  // Variable axes that share a name have the same size. An unnamed axis has an empty string.
  Omittable<std::vector<std::string>> axis_names;
  Omittable<std::vector<SizeRange>> shape_range;
  Omittable<std::vector<Shape>> enumerated_shapes;
  Omittable<std::string> color_space;
  // A dictionary's `dtype` is that of its values.
  Omittable<std::string> key_type;
  bool optional = false;
  Omittable<ValueHint> values;
  Omittable<std::string> description;
};

struct Signature {
  std::string name;
  std::vector<Feature> inputs;
  std::vector<Feature> outputs;
  std::vector<Feature> states;
};

struct ModelMetadata {
  Omittable<std::string> author;
  Omittable<std::string> license;
  Omittable<std::string> description;
  Omittable<std::string> version;
  Omittable<std::string> source;
  Omittable<std::string> coremltools_version;
  std::map<std::string, std::string> user_defined;
};

struct MinimumOs {
  std::string ios;
  std::string macos;
};

struct PipelineStage {
  std::string name;
  std::string type;
  std::vector<Feature> inputs;
  std::vector<Feature> outputs;
  std::int64_t op_count = 0;
};

struct ModelIdentity {
  Digest id;
  std::string name;
};

// Holds what Core ML's compiler wrote into metadata.json, in the compiler's own terms.
struct CompilerSummary {
  std::string model_type;
  std::string compute_precision;
  std::string storage_precision;
  std::map<std::string, std::string> availability;
  std::map<std::string, std::int64_t> op_histogram;
  std::map<std::string, std::string> input_types;
  std::map<std::string, std::string> output_types;
};

struct ModelDescription {
  Digest id;
  std::string name;
  ModelFormat format = ModelFormat::mlpackage;
  std::string type;
  Omittable<Digest> content_id;
  std::int64_t size_bytes = 0;
  ModelMetadata metadata;
  std::optional<int> specification_version;
  std::optional<MinimumOs> minimum_os;
  std::optional<std::string> precision;
  std::vector<std::string> compression;
  std::optional<std::int64_t> parameter_count;
  std::optional<std::int64_t> weight_bytes;
  std::vector<Feature> inputs;
  std::vector<Feature> outputs;
  std::vector<Feature> states;
  Omittable<std::string> default_function;
  Omittable<std::vector<Signature>> functions;
  Omittable<std::vector<PipelineStage>> stages;
  std::map<std::string, std::int64_t> op_counts;
  // These are the files that an .onnx, a .mil or a .chain refers to, relative to its own folder.
  Omittable<std::vector<std::string>> external_files;
  Omittable<CompilerSummary> compiler_summary;
  // This is set if only the graph was sent, for a prediction. Sending the whole model clears it.
  Omittable<bool> weights_withheld;
  bool runnable = false;
  std::vector<Failure> problems;
  std::vector<Warning> warnings;
};

// Returns the signature of the named function, or else that of the default function.
inline Signature signature_of(const ModelDescription& model, const std::optional<std::string>& function) {
  for (const Signature& signature : model.functions.value_or(std::vector<Signature>())) {
    if (signature.name == function) return signature;
  }
  return {.inputs = model.inputs, .outputs = model.outputs, .states = model.states};
}

// Returns the names of all functions except `function`, or except the default one if `function` is null.
inline std::vector<std::string> other_functions_of(const ModelDescription& model,
                                                   const std::optional<std::string>& function) {
  std::vector<std::string> names;
  for (const Signature& signature : model.functions.value_or(std::vector<Signature>())) {
    if (signature.name != function.value_or(model.default_function.value_or("main")))
      names.push_back(signature.name);
  }
  return names;
}

// Returns whether two models have the same graph, interface and weights.
inline bool have_same_content(const ModelDescription& one, const ModelDescription& other) {
  return one.id == other.id || (one.content_id && one.content_id == other.content_id);
}

// Stored descriptions and predictions from another version are recomputed. Raise this number when the output
// of the model readers or of the rules in core/check and core/fallback changes.
constexpr int analyser_version = 10;

struct ModelList {
  std::vector<ModelDescription> models;
  // When several models are submitted together, this holds the errors of the broken ones.
  Omittable<std::vector<Failure>> refused;
};

struct ManifestFile {
  std::string path;
  Digest digest;
};

struct WithheldFile {
  std::string path;
  Digest digest;
  std::int64_t size_bytes = 0;
};

// This is the JSON body of POST /v1/models. It has either a path, or a name and files.
struct ModelSubmission {
  Omittable<std::string> path;
  Omittable<std::string> name;
  Omittable<std::vector<ManifestFile>> files;
  Omittable<std::vector<WithheldFile>> withheld;
};

struct Blob {
  Digest digest;
  std::int64_t size_bytes = 0;
};

}  // namespace aneprof
