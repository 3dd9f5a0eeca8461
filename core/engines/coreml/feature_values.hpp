#pragma once

#include <optional>

#include "core/engines/engine.hpp"
#include "core/engines/objc/message.hpp"

namespace aneprof::coreml {

// Builds an MLFeatureProvider from the features that have a value.
objc::Object make_provider(const std::vector<Feature>& features, const InputValues& values);

// Returns nullopt if the output is absent or not numeric. Given `class_labels`, which may be nil, a string
// output becomes the label's index, and a dictionary becomes its values in label order.
std::optional<Tensor> read_output(objc::Id provider, const Feature& feature, objc::Id class_labels);

}  // namespace aneprof::coreml
