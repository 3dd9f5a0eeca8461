#pragma once

#include <string_view>

#include "core/documents/model.hpp"

namespace aneprof {

// Adds a neural network's layer counts and weight totals to `description`, from its protobuf message.
void describe_network(std::string_view message, ModelDescription& description);

}  // namespace aneprof
