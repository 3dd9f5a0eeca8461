#pragma once

#include <string>

// Apple's frameworks are loaded when first needed, so nothing links with them and no SDK is required.
// On Linux, the library that ANEPROF_COREML_DOUBLE names stands in for all of them.
namespace aneprof::objc {

// An Id is a non-owning pointer to an Objective-C object or class.
using Id = struct Instance*;
using Selector = const struct SelectorName*;
using Implementation = void (*)();

bool has_frameworks();
bool is_test_double();

// Loads a framework such as "CoreML". Throws Error(engine_unavailable).
void* open_framework(const std::string& name);
// Returns the function that sends this message. The caller must cast it to the method's exact prototype.
Implementation implementation_of(Id receiver, Selector selector);

// Also searches the framework's dependencies, such as the runtime. Throws Error(engine_unavailable).
void* find_symbol(const std::string& framework, const char* name);

template <class Signature>
Signature* find_function(const std::string& framework, const char* name) {
  return reinterpret_cast<Signature*>(find_symbol(framework, name));
}

}  // namespace aneprof::objc
