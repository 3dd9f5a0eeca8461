#pragma once

#include <string>

#include "core/documents/result.hpp"
#include "core/model/graph/tensor.hpp"

namespace aneprof {

// An infinity that matches the reference is not an error. Tensors of different sizes get no error figures.
OutputAccuracy compare_with_reference(const std::string& name, const Tensor& actual, const Tensor& reference);

}  // namespace aneprof
