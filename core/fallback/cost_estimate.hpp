#pragma once

#include "core/fallback/op_facts.hpp"

namespace aneprof {

// Costs use the scale of Core ML's own estimates, which are nominally milliseconds but are not latencies.
struct Cost {
  double cpu = 0;
  double ane = 0;
};

// Counts the multiply-adds of a convolution, matrix product or recurrent layer. Returns 0 for other ops.
double multiply_adds(const OpFacts& op);

// Counts the bytes that the op reads and writes.
double bytes_moved(const OpFacts& op);

Cost estimate_cost(const OpFacts& op);

// Returns what a linear layer with one row would cost as a 1x1 convolution, and nullopt for any other op.
std::optional<Cost> cost_as_a_convolution(const OpFacts& op);

}  // namespace aneprof
