#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/model/dataflow/dataflow.hpp"

namespace aneprof {

using InputShapes = std::map<std::string, Shape>;

struct ShapeFault {
  const Node* node;
  // This is a phrase that follows the op's name.
  std::string what;
  // This is true if the arguments fit together, but give another shape than the op declares.
  bool is_misdeclared = false;
};

// Sets every flow's shape to what follows from these shapes of the inputs, as far as that can be told. Other
// inputs keep their declared shapes. It may be called again with other shapes.
std::vector<ShapeFault> resolve_shapes(const Dataflow& graph, const InputShapes& inputs);

// Returns the shape that the op's arguments give its first result, if that can be told.
std::optional<Shape> inferred_shape(const Node& node);

}  // namespace aneprof
