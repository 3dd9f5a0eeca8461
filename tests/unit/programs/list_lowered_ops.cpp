#include <fmt/ranges.h>

#include "core/engines/onnxruntime/lowering/ops.hpp"

// Prints the table of docs/reference/onnxruntime.md.
int main() try {
  fmt::print("| Family | Ops |\n|---|---|\n");
  for (const auto& [family, types] : aneprof::op_types_by_family()) {
    fmt::print("| {} | `{}` |\n", family, fmt::join(types, "` `"));
  }
  return 0;
} catch (const std::exception&) {
  return 1;
}
