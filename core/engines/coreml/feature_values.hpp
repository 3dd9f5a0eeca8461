#pragma once

#include <optional>

#include "core/engines/engine.hpp"
#include "core/engines/objc/message.hpp"

namespace aneprof::coreml {

// An MLFeatureProvider of those features that have a value.
objc::Object make_provider(const std::vector<Feature>& features, const InputValues& values);

// Nothing for an output that is absent, or is not made of numbers. With a classifier's labels, which may be
// nil, its text becomes the label's index, and its dictionary the values in the labels' order.
std::optional<Tensor> read_output(objc::Id provider, const Feature& feature, objc::Id class_labels);

}  // namespace aneprof::coreml
