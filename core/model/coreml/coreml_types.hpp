#pragma once

#include <optional>
#include <string>

#include "core/documents/model.hpp"

namespace aneprof {

// By the number of its field in Core ML's outermost message. "unknown" for one that is newer than aneprof.
std::string coreml_type_name(int field_number);
// The same for a neural network's layer.
std::string layer_type_name(int field_number);
// "neuralNetworkClassifier" becomes "neural_network_classifier".
std::string snake_case(std::string_view camel_case);

std::optional<MinimumOs> minimum_os_of(int specification_version);
int specification_version_of(int ios_version);

}  // namespace aneprof
