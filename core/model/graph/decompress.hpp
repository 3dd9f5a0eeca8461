#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/model/graph/graph.hpp"

namespace aneprof {

// Returns a parameter's value, or nullopt if the op omits it.
using ParameterLoader = std::function<std::optional<Tensor>(const std::string& parameter)>;

// Lists the constexpr op types that decompress() supports.
std::vector<std::string> decompressed_op_types();

// Computes one output of a constexpr op. Numbers come out as float32, whatever the op's own type.
Tensor decompress(const Operation& operation, std::size_t output, const ParameterLoader& load);

}  // namespace aneprof
