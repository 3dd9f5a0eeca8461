#pragma once

#include "core/engines/objc/message.hpp"
#include "core/model/graph/tensor.hpp"

namespace aneprof::coreml {

// Returns an MLFeatureValue that holds the pixels in a new CVPixelBuffer.
objc::Object make_image_value(const Feature& image, const Tensor& pixels);
Tensor read_image(const Feature& image, objc::PixelBufferRef buffer);

}  // namespace aneprof::coreml
