#pragma once

#include <memory>
#include <vector>

#include "core/engines/loaded_model.hpp"

namespace aneprof {

// Wraps a model that was lowered with probes, to give its peaks output as `readings` and not as an output.
std::unique_ptr<LoadedModel> with_readings(std::unique_ptr<LoadedModel> model, std::vector<Reading> readings);

}  // namespace aneprof
