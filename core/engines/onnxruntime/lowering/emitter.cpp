#include "core/engines/onnxruntime/lowering/emitter.hpp"

#include <boost/scope/scope_fail.hpp>

#include <algorithm>

#include "core/engines/onnxruntime/lowering/lowered_names.hpp"

namespace aneprof {

std::vector<Term> Emitter::node(const std::string& name, const std::vector<Term>& inputs,
                                const Attributes& attributes, const std::vector<DataType>& output_types) {
  std::vector<Value> input_values;
  std::ranges::transform(inputs, std::back_inserter(input_values), &Term::value);
  while (!input_values.empty() && input_values.back().empty()) {
    input_values.pop_back();
  }
  std::vector<Value> output_values;
  std::vector<Term> outputs;
  outputs.reserve(output_types.size());
  for (const DataType type : output_types) {
    outputs.emplace_back(*this, output_values.emplace_back(new_value()), type);
  }
  if (outputs.empty()) throw Error(ErrorCode::invalid_model, "The op {:?} has no output.", owner_);
  builder_.add_node(name, input_values, output_values, attributes);
  return outputs;
}

Term Emitter::constant(const Tensor& tensor) {
  const Value value = new_value();
  builder_.add_initializer(value, tensor);
  return {*this, value, tensor.type()};
}

Term Emitter::scalar(double number, DataType type) {
  return constant(Tensor::of_numbers(type, {}, {&number, 1}));
}

Subgraph Emitter::subgraph(const std::vector<ValueType>& input_types, const Body& body) {
  builder_.begin_subgraph();
  const boost::scope::scope_fail abandon([this] { builder_.end_subgraph(); });
  std::vector<Term> inputs;
  inputs.reserve(input_types.size());
  for (const ValueType& type : input_types) {
    builder_.add_input(inputs.emplace_back(*this, new_value(), type.element).value(), type.element,
                       type.shape);
  }
  // A subgraph's output must be produced inside the subgraph, so each output passes through an Identity.
  for (const Term& output : body(inputs)) {
    builder_.add_output(output.apply("Identity").value(), output.type());
  }
  return builder_.end_subgraph();
}

Value Emitter::new_value() {
  return fmt::format("{}{}{}", owner_, value_separator, builder_.next_number());
}

}  // namespace aneprof
