#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/model/graph/tensor.hpp"

namespace aneprof {

// These types hold a model's graph in the one form that a diff needs, whatever format it was read from.

// A setting is a constant argument that was not learned, such as a stride, an axis or a mask.
struct OpSetting {
  std::string text;
  DataType type = DataType::unknown;
  // This hash is equal for the float16 and float32 forms of a value, and `exact` is not.
  std::size_t rounded = 0;
  std::size_t exact = 0;
};

struct OpWeight {
  std::string parameter;
  Shape shape;
  // The storage is a data type, or a kind of compression.
  std::string storage;
  // This is false for a constant that may as well be a computed table, such as of rotary angles or anchors.
  bool is_surely_learned = false;
  bool is_compressed = false;
  // This is false if `load` gives whole numbers that a later op scales.
  bool is_scaled = true;
  // These are hashes of how the weight is stored, and of its stored bytes.
  std::size_t layout = 0;
  std::size_t digest = 0;
  // Decompresses the values. It throws if they cannot be read.
  std::function<std::vector<float>()> load;
};

// A node is an op, or else an input or output of a function.
struct OpNode {
  std::string name;
  std::string type;
  std::string stage;
  std::string function;
  bool is_op = true;
  // These are the nodes that supply its inputs. They all come before it.
  std::vector<std::size_t> inputs;
  std::map<std::string, OpSetting> settings;
  std::vector<OpWeight> weights;
  std::string output_shape;
  std::string precision;
};

// Constants, and casts from one precision to another, are no nodes.
struct OpGraph {
  std::vector<OpNode> nodes;
  std::int64_t casts = 0;
};

OpSetting setting_of(const Tensor& values);

// A mask, or a mean for each colour, has too few values to have been learned.
bool looks_learned(const Tensor& values);

}  // namespace aneprof
