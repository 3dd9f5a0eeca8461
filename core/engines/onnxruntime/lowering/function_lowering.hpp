#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/documents/result.hpp"
#include "core/engines/onnxruntime/lowering/scope.hpp"

namespace aneprof {

enum class Float16Values : std::uint8_t {
  // Computed and kept in float32.
  widened,
  // The same, and each one's largest magnitude is recorded.
  probed,
  // Rounded to float16 after each op.
  rounded,
};

// The ops that cannot be lowered, grouped by type and reason.
class Obstacles {
 public:
  void add(const Operation& operation, const std::string& reason);
  // Throws Error(unsupported_ops).
  void throw_if_any() const;

 private:
  std::map<std::string, std::vector<std::string>> names_;
};

struct Probe {
  Overflow source;
  // A vector of one element.
  Value peak;
};

// What the functions of one model share.
struct ModelLowering {
  OnnxBuilder builder;
  Float16Values float16_values;
  Obstacles obstacles;
  std::vector<Probe> probes;
};

// Lowers a block's ops. The scope must have its inputs, and then has its outputs too.
void lower_block(const Block& block, const std::string& stage, Scope& scope, ModelLowering& model);

}  // namespace aneprof
