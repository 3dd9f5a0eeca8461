#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/documents/model.hpp"

// As much of MLIR's text form as it takes to call a function. It refuses nothing, and leaves that to the
// compiler.
namespace aneprof::iree {

struct MlirValue {
  std::string name;
  // Both point into the text. A result has no identifier.
  std::string_view identifier;
  std::string_view type;
  // As MLIR spells it: "f32".
  std::string element;
  // Nothing for a scalar.
  std::optional<Shape> shape;
};

struct MlirFunction {
  std::string name;
  std::vector<MlirValue> inputs;
  std::vector<MlirValue> results;
  // Just after the brace that opens its body.
  std::size_t body_offset = 0;
};

struct MlirOutline {
  // The public ones that have a body.
  std::vector<MlirFunction> functions;
  std::map<std::string, std::int64_t> op_counts;

  // The named one, or else "main", or else the first with a result. Null if there is none.
  const MlirFunction* find(const std::optional<std::string>& name) const;
};

MlirOutline outline_of(std::string_view text);

// The text with that function's inputs fixed to these shapes, and cast back for its body.
std::string with_fixed_shapes(std::string_view text, const MlirFunction& function,
                              const std::map<std::string, Shape>& shapes);

}  // namespace aneprof::iree
