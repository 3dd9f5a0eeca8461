#pragma once

#include "core/engines/objc/message.hpp"
#include "core/protocol/launch.hpp"

namespace aneprof::coreml {

// Builds the MLModelConfiguration, which is part of Core ML's cache key. All launches of a setting use it.
objc::Object make_configuration(const LaunchRequest& request);

// Loads the request's compiled model as an MLModel.
objc::Object load_model(const LaunchRequest& request, objc::Id configuration);

// Throws unless the object responds to `method`, which came with macOS 15. `purpose` names the feature.
void require_macos_15(objc::Id object, const objc::Declaration& method, std::string_view purpose);

}  // namespace aneprof::coreml
