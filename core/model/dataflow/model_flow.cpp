#include "core/model/dataflow/model_flow.hpp"

#include <utility>

namespace aneprof {

StageFlow::StageFlow(const CoreMlModel& stage, std::string stage_name,
                     const std::optional<std::string>& chosen)
    : model(stage),
      name(std::move(stage_name)),
      function(function_of(stage, chosen)),
      signature(signature_of(stage.description, chosen)),
      weights(stage.directory),
      graph(function.body, weights) {}

ModelFlow flow_of(const CoreMlModel& model, const std::optional<std::string>& function, InputShapes given) {
  ModelFlow stages;
  for_each_stage(model, [&](const CoreMlModel& stage, const std::string& name) {
    if (!stage.program) return;
    StageFlow& flow = stages.emplace_back(stage, name, name.empty() ? function : std::nullopt);
    for (const Feature& input : flow.signature.inputs) {
      if (given.contains(input.name)) {
        flow.shapes[input.name] = given.at(input.name);
      } else if (input.shape) {
        flow.shapes[input.name] = *input.shape;
      }
    }
    flow.shape_faults = resolve_shapes(flow.graph, flow.shapes);
    for (const Flow* output : flow.graph.outputs()) {
      if (output->elements()) given[std::string(output->name)] = output->shape.value();
    }
  });
  return stages;
}

}  // namespace aneprof
