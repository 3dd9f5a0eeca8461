#pragma once

#include <memory>
#include <vector>

#include "core/engines/engine.hpp"

namespace aneprof {

// Takes the peaks out of a probed model's outputs, and reads them against `probes`.
std::unique_ptr<LoadedModel> watch_for_overflow(std::unique_ptr<LoadedModel> model,
                                                std::vector<Overflow> probes);

}  // namespace aneprof
