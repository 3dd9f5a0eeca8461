#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/model/graph/tensor.hpp"

// These types hold an ML Program, independent of the format that it was read from.
namespace aneprof {

constexpr int max_nesting = 64;

// A list has the type of its elements stacked along a new first axis. A dictionary has the type `unknown`.
// `shape` is nullopt if the rank is unknown.
struct ValueType {
  DataType element = DataType::unknown;
  std::optional<Shape> shape;
  bool is_state = false;
};

ValueType list_of(ValueType element);

struct Variable {
  std::string name;
  ValueType type;
};

// Locates a weight's record in a weight file.
struct BlobLocation {
  std::string file;
  std::uint64_t offset = 0;
};

struct Constant {
  ValueType type;
  std::variant<std::monostate, Tensor, std::vector<std::string>, BlobLocation> content;
};

// An argument is either the name of a variable or an inline value.
using Argument = std::variant<std::string, Constant>;

struct Block;

struct Operation {
  std::string type;
  std::map<std::string, std::vector<Argument>> inputs;
  std::vector<Variable> outputs;
  std::map<std::string, Constant> attributes;
  std::vector<Block> blocks;

  // Returns the name of the op's first output, or the op's type if it has no outputs.
  const std::string& name() const { return outputs.empty() ? type : outputs.front().name; }

  // Returns null if the attribute is absent. Before iOS 18, a compressed weight's parameters are attributes.
  const Constant* attribute(const std::string& key) const;

  // Returns whether the op only supplies a weight, plain or compressed.
  bool is_constant() const { return type == "const" || type.starts_with("constexpr_"); }
};

struct Block {
  std::vector<Variable> inputs;
  std::vector<Operation> operations;
  std::vector<std::string> outputs;
};

struct Function {
  // This is the iOS version of the opset: 15 for both "CoreML5" and "ios15".
  int ios_version = 0;
  Block body;
};

struct Program {
  std::map<std::string, Function> functions;
};

int ios_version_of(std::string_view opset);

// Visits nested blocks too.
void for_each_operation(const Block& block, const std::function<void(const Operation&)>& visit);
// Visits the op's attributes and its inline arguments.
void for_each_constant(const Operation& operation, const std::function<void(const Constant&)>& visit);

}  // namespace aneprof
