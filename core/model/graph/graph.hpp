#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/model/graph/tensor.hpp"

// An ML Program, free of the format that it was read from.
namespace aneprof {

constexpr int max_nesting = 64;

// A list has the type of its elements stacked along a new first axis. A dictionary has the type `unknown`.
// An unknown rank has no shape.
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

// Where a weight's record is in a weight file.
struct BlobLocation {
  std::string file;
  std::uint64_t offset = 0;
};

struct Constant {
  ValueType type;
  std::variant<std::monostate, Tensor, std::vector<std::string>, BlobLocation> content;
};

// The name of a variable, or a value written in place.
using Argument = std::variant<std::string, Constant>;

struct Block;

struct Operation {
  std::string type;
  std::map<std::string, std::vector<Argument>> inputs;
  std::vector<Variable> outputs;
  std::map<std::string, Constant> attributes;
  std::vector<Block> blocks;

  // That of its first output, or its type if it has none.
  const std::string& name() const { return outputs.empty() ? type : outputs.front().name; }

  // Null if it has none. Before iOS 18, compressed weights keep their parameters among the attributes.
  const Constant* attribute(const std::string& key) const;

  // Whether it only supplies a weight, plain or compressed.
  bool is_constant() const { return type == "const" || type.starts_with("constexpr_"); }
};

struct Block {
  std::vector<Variable> inputs;
  std::vector<Operation> operations;
  std::vector<std::string> outputs;
};

struct Function {
  // The iOS version that names the opset: 15 for "CoreML5" and for "ios15".
  int ios_version = 0;
  Block body;
};

struct Program {
  std::map<std::string, Function> functions;
};

int ios_version_of(std::string_view opset);

// Visits nested blocks too.
void for_each_operation(const Block& block, const std::function<void(const Operation&)>& visit);
// Its attributes, and the arguments that are written in place.
void for_each_constant(const Operation& operation, const std::function<void(const Constant&)>& visit);

}  // namespace aneprof
