#pragma once

#include <string>

#include "core/documents/result.hpp"
#include "core/model/graph/tensor.hpp"

namespace aneprof {

// An infinity that the reference has too is no error. Tensors of different sizes get no figures.
OutputAccuracy compare_with_reference(const std::string& name, const Tensor& actual, const Tensor& reference);

}  // namespace aneprof
