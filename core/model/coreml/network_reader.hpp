#pragma once

#include <string_view>

#include "core/documents/model.hpp"

namespace aneprof {

// Adds a neural network's layers, and what its weights come to, from its protobuf message.
void describe_network(std::string_view message, ModelDescription& description);

}  // namespace aneprof
