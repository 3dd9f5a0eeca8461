#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/engines/onnxruntime/lowering/term.hpp"
#include "core/model/graph/graph.hpp"

namespace aneprof {

// Adds nodes and constants to the ONNX graph, under the name of the op that they are for.
class Emitter {
 public:
  using Body = std::function<std::vector<Term>(const std::vector<Term>& inputs)>;

  Emitter(OnnxBuilder& builder, std::string owner) : builder_(builder), owner_(std::move(owner)) {}
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;
  ~Emitter() = default;

  std::vector<Term> node(const std::string& name, const std::vector<Term>& inputs,
                         const Attributes& attributes, const std::vector<DataType>& output_types);
  Term constant(const Tensor& tensor);
  Term scalar(double number, DataType type = DataType::float32);
  Term list(const Integers& values) { return constant(Tensor::of_integers({std::ssize(values)}, values)); }

  // Builds the body of an If, a Loop or a Scan. The body may use any term of the enclosing graph.
  Subgraph subgraph(const std::vector<ValueType>& input_types, const Body& body);

 private:
  Value new_value();

  OnnxBuilder& builder_;
  std::string owner_;
};

}  // namespace aneprof
