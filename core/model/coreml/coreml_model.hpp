#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/model/graph/graph.hpp"

namespace aneprof {

// Describes a non-maximum-suppression stage. The strings name features, and a threshold's name may be empty.
struct BoxSuppression {
  bool per_class = false;
  double iou_threshold = 0;
  double confidence_threshold = 0;
  std::string confidence_input;
  std::string coordinates_input;
  std::string iou_threshold_input;
  std::string confidence_threshold_input;
  std::string confidence_output;
  std::string coordinates_output;
};

// Holds a Core ML model without its weights, whichever container it came in.
struct CoreMlModel {
  // Holds only what the files state directly: the type, the metadata, the interface and a stage's name.
  ModelDescription description;
  std::optional<Program> program;
  std::optional<BoxSuppression> suppression;
  std::vector<CoreMlModel> stages;
  // "@model_path" in the path of a weight file stands for this folder.
  std::filesystem::path directory;
  // This path is empty unless the program was read from MIL's text form.
  std::filesystem::path text_file;
  // Names the .npy weight files that are to be transposed.
  std::vector<std::string> transposed_weights;
};

// Accepts Core ML's formats, MIL text and chains.
CoreMlModel read_coreml_model(const std::filesystem::path& path, ModelFormat format);

// Throws Error(invalid_input) for a name that is no .npy file of the model.
void transpose_weights(CoreMlModel& model, const std::vector<std::string>& files);

// Visits each stage that is not itself a pipeline, in order. A slash joins the names of nested stages. A
// model without stages is visited itself, with an empty name.
void for_each_stage(const CoreMlModel& model,
                    const std::function<void(const CoreMlModel&, const std::string& name)>& visit);

// Returns the named function, or the default function if `name` is empty. The model must have a program.
const Function& function_of(const CoreMlModel& model, const std::optional<std::string>& name);

}  // namespace aneprof
