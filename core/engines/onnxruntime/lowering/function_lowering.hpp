#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/engines/onnxruntime/lowering/probe_list.hpp"
#include "core/engines/onnxruntime/lowering/scope.hpp"

namespace aneprof {

enum class Float16Values : std::uint8_t {
  // Values are computed and kept in float32.
  widened,
  // Values are rounded to float16 after each op.
  rounded,
  // Float32 values and weights are rounded too, as a conversion to float16 would do.
  all_rounded,
};

// Collects the ops that cannot be lowered, grouped by type and reason.
class Obstacles {
 public:
  void add(const Operation& operation, const std::string& reason);
  // Throws Error(unsupported_ops).
  void throw_if_any() const;

 private:
  std::map<std::string, std::vector<std::string>> names_;
};

// Holds the state that is shared while the functions of one model are lowered.
struct ModelLowering {
  OnnxBuilder builder;
  Float16Values float16_values;
  ProbeList probes;
  Obstacles obstacles;
};

// Lowers a block's ops. `scope` must already define the block's inputs, and gains the block's outputs.
void lower_block(const Block& block, const std::string& stage, Scope& scope, ModelLowering& model);

}  // namespace aneprof
