#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/documents/model.hpp"

// This parser reads only as much of MLIR's text form as is needed to call a function. It rejects nothing, and
// leaves validation to the compiler.
namespace aneprof::iree {

struct MlirValue {
  std::string name;
  // Both views point into the MLIR text. A result has no identifier.
  std::string_view identifier;
  std::string_view type;
  // The element type is in MLIR's spelling, such as "f32".
  std::string element;
  // A scalar has no shape.
  std::optional<Shape> shape;
};

struct MlirFunction {
  std::string name;
  std::vector<MlirValue> inputs;
  std::vector<MlirValue> results;
  // This offset is just past the brace that opens the function's body.
  std::size_t body_offset = 0;
};

struct MlirOutline {
  // Only public functions that have a body are listed.
  std::vector<MlirFunction> functions;
  std::map<std::string, std::int64_t> op_counts;

  // Returns the named function, or null. The default is "main", or else the first function with a result.
  const MlirFunction* find(const std::optional<std::string>& name) const;
};

MlirOutline outline_of(std::string_view text);

// Returns the text with the function's inputs fixed to `shapes`, and cast to their old types for the body.
std::string with_fixed_shapes(std::string_view text, const MlirFunction& function,
                              const std::map<std::string, Shape>& shapes);

}  // namespace aneprof::iree
