#pragma once

#include <deque>
#include <optional>
#include <string>

#include "core/model/coreml/coreml_model.hpp"
#include "core/model/dataflow/shape_inference.hpp"

namespace aneprof {

// Holds the dataflow of one ML Program: the model's own, or that of a pipeline's stage.
struct StageFlow {
  StageFlow(const CoreMlModel& stage, std::string stage_name, const std::optional<std::string>& chosen);

  const CoreMlModel& model;
  // The name is empty unless the model is a pipeline.
  std::string name;
  const Function& function;
  Signature signature;
  Weights weights;
  Dataflow graph;
  // These are the shapes that the graph is resolved for, and what did not fit them.
  InputShapes shapes;
  std::vector<ShapeFault> shape_faults;
};

using ModelFlow = std::deque<StageFlow>;

// Resolves the shapes for `given`, and otherwise for the model's defaults. The model must outlive the result.
ModelFlow flow_of(const CoreMlModel& model, const std::optional<std::string>& function,
                  InputShapes given = {});

}  // namespace aneprof
