#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/engines/loaded_model.hpp"

namespace aneprof {

// Runs the parts of a model that was cut, in order, as one model with these outputs. Each part takes the
// inputs and the earlier outputs by their names. The readings are those of the part at `main_index`.
std::unique_ptr<LoadedModel> chain_of(std::vector<std::unique_ptr<LoadedModel>> parts, std::size_t main_index,
                                      std::vector<std::string> output_names);

}  // namespace aneprof
