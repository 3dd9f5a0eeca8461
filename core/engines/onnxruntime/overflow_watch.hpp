#pragma once

#include <memory>
#include <vector>

#include "core/engines/engine.hpp"

namespace aneprof {

// Wraps a probed model to hide its peaks output, and to report the first of `probes` that overflows.
std::unique_ptr<LoadedModel> watch_for_overflow(std::unique_ptr<LoadedModel> model,
                                                std::vector<Overflow> probes);

}  // namespace aneprof
