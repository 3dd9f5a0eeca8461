#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/model/graph/graph.hpp"

namespace aneprof {

// A non-maximum-suppression stage. The texts are names of features, and a threshold's may be empty.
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

// A Core ML model without its weights, whichever container it came in.
struct CoreMlModel {
  // What its files say outright: the type, the metadata and the interface. A stage also has a name.
  ModelDescription description;
  std::optional<Program> program;
  std::optional<BoxSuppression> suppression;
  std::vector<CoreMlModel> stages;
  // What "@model_path" stands for.
  std::filesystem::path directory;
  // Empty unless the program was read from MIL's text form.
  std::filesystem::path text_file;
  // Those of its .npy weight files that are to be transposed.
  std::vector<std::string> transposed_weights;
};

// Takes Core ML's formats, MIL text and chains.
CoreMlModel read_coreml_model(const std::filesystem::path& path, ModelFormat format);

// Throws Error(invalid_input) for a name that is no .npy file of the model.
void transpose_weights(CoreMlModel& model, const std::vector<std::string>& files);

// Visits the model itself, with an empty name, or else each stage that is no pipeline, in order.
// A slash joins the names of nested stages.
void for_each_stage(const CoreMlModel& model,
                    const std::function<void(const CoreMlModel&, const std::string& name)>& visit);

// The named function, or else the default one, of a model that has a program.
const Function& function_of(const CoreMlModel& model, const std::optional<std::string>& name);

}  // namespace aneprof
