#pragma once

#include <optional>
#include <string>

#include "core/documents/model.hpp"

namespace aneprof {

// Names a model type by its field number in Core ML's outermost message. A newer type gives "unknown".
std::string coreml_type_name(int field_number);
// Names a neural network's layer type by its field number. A newer type gives "unknown".
std::string layer_type_name(int field_number);
// "neuralNetworkClassifier" becomes "neural_network_classifier".
std::string snake_case(std::string_view camel_case);

std::optional<MinimumOs> minimum_os_of(int specification_version);
int specification_version_of(int ios_version);

}  // namespace aneprof
