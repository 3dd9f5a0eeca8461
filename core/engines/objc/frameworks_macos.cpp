#include <dlfcn.h>

#include "core/engines/objc/frameworks.hpp"
#include "core/values/error.hpp"

namespace aneprof::objc {

bool has_frameworks() {
  return true;
}

bool is_test_double() {
  return false;
}

void* open_framework(const std::string& name) {
  const char* folder = name == "AppleNeuralEngine" ? "PrivateFrameworks" : "Frameworks";
  void* library =
      ::dlopen(fmt::format("/System/Library/{0}/{1}.framework/{1}", folder, name).c_str(), RTLD_LAZY);
  if (library == nullptr)
    throw Error(ErrorCode::engine_unavailable, "{} did not load: {}", name, ::dlerror());
  return library;
}

Implementation implementation_of(Id /*receiver*/, Selector /*selector*/) {
  static auto* const dispatcher = find_function<void()>("Foundation", "objc_msgSend");
  return dispatcher;
}

}  // namespace aneprof::objc
