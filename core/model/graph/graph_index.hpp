#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/model/graph/graph.hpp"

namespace aneprof {

struct Use {
  const Operation* operation;
  std::string_view parameter;
};

// Finds a function's values, and the ops that use them, by name. The function must outlive the index.
class GraphIndex {
 public:
  explicit GraphIndex(const Block& body);

  std::vector<Use> uses_of(std::string_view name) const;
  // Returns an empty shape if the shape is unknown.
  Shape shape_of(const Operation& operation, const std::string& parameter) const;
  const Constant* constant_of(const Operation& operation, const std::string& parameter) const;
  // Returns nullopt unless the argument is a constant with one element.
  std::optional<double> number_of(const Operation& operation, const std::string& parameter) const;

 private:
  void add_variables(const std::vector<Variable>& variables);

  std::unordered_map<std::string_view, std::vector<Use>> uses_;
  std::unordered_map<std::string_view, const ValueType*> types_;
  std::unordered_map<std::string_view, const Constant*> constants_;
};

inline std::string other_operand(std::string_view parameter) {
  return parameter == "x" ? "y" : "x";
}

}  // namespace aneprof
