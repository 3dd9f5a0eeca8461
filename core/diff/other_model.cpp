#include "core/diff/other_model.hpp"

#include <algorithm>

namespace aneprof {

JobRequest request_for_other_model(JobRequest request, const ModelDescription& model) {
  const std::vector<Feature> inputs = signature_of(model, request.function).inputs;
  const auto is_unknown = [&](const auto& entry) {
    return std::ranges::count(inputs, entry.first, &Feature::name) == 0;
  };
  std::erase_if(request.shapes, is_unknown);
  std::erase_if(request.inputs, is_unknown);
  request.dataset.reset();
  if (!request.base || request.base->id != model.id) return request;
  for (const auto& [name, source] : request.base->inputs.value_or(std::map<std::string, InputSource>())) {
    request.inputs[name] = source;
    if (source.blob) request.shapes.erase(name);
  }
  for (const auto& [name, shape] : request.base->shapes.value_or(std::map<std::string, Shape>())) {
    request.shapes[name] = shape;
  }
  return request;
}

JobRequest request_for_reference(JobRequest request, const ModelDescription& model) {
  const std::vector<Signature> functions = model.functions.value_or(std::vector<Signature>());
  if (std::ranges::count(functions, request.function.value_or(""), &Signature::name) == 0)
    request.function.reset();
  request.engine_options = {};
  return request_for_other_model(std::move(request), model);
}

}  // namespace aneprof
