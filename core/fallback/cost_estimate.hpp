#pragma once

#include "core/fallback/op_facts.hpp"

namespace aneprof {

// On the scale of Core ML's own estimates, which are nominally milliseconds but are no latencies.
struct Cost {
  double cpu = 0;
  double ane = 0;
};

// Those of a convolution, a product or a recurrent layer. Any other op has none.
double multiply_adds(const OpFacts& op);

Cost estimate_cost(const OpFacts& op);

}  // namespace aneprof
