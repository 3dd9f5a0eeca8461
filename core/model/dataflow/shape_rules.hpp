#pragma once

#include <map>

#include "core/model/dataflow/shape_arithmetic.hpp"

namespace aneprof {

// A rule returns the shape of each result of an op. It throws ShapeMismatch or ShapeUnknown.
using ResultShapes = std::vector<Shape>;
using ShapeRules = std::map<std::string_view, ResultShapes (*)(const Node&)>;

// These tables cover the ops that compute, and the ops that move values.
ShapeRules arithmetic_shape_rules();
ShapeRules layout_shape_rules();

}  // namespace aneprof
