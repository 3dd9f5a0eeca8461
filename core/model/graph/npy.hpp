#pragma once

#include <string>
#include <string_view>

#include "core/model/graph/tensor.hpp"

// These functions read and write .npy, NumPy's format for one array.
namespace aneprof {

// Accepts any version, byte order and memory order. Throws Error(invalid_input).
Tensor parse_npy(std::string_view file);
std::string to_npy(const Tensor& tensor);

}  // namespace aneprof
