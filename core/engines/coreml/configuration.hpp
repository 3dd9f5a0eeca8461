#pragma once

#include "core/engines/objc/message.hpp"
#include "core/protocol/launch.hpp"

namespace aneprof::coreml {

// The MLModelConfiguration of every launch of one setting. It is part of the key of Core ML's caches.
objc::Object make_configuration(const LaunchRequest& request);

// The MLModel of the request's compiled model.
objc::Object load_model(const LaunchRequest& request, objc::Id configuration);

// Throws unless the object knows a method that came with macOS 15. `purpose` is what the user asked for.
void require_macos_15(objc::Id object, const objc::Declaration& method, std::string_view purpose);

}  // namespace aneprof::coreml
