#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/model/graph/graph.hpp"

namespace aneprof {

// Gives a parameter's value, or nothing if the op leaves it out.
using ParameterLoader = std::function<std::optional<Tensor>(const std::string& parameter)>;

// The constexpr op types that decompress() knows.
std::vector<std::string> decompressed_op_types();

// One output of a constexpr op. Numbers come out as float32, whatever the op's own type.
Tensor decompress(const Operation& operation, std::size_t output, const ParameterLoader& load);

}  // namespace aneprof
