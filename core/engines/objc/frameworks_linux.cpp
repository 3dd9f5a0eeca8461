#include <dlfcn.h>

#include <cstdlib>

#include "core/engines/objc/frameworks.hpp"
#include "core/values/error.hpp"

namespace aneprof::objc {
namespace {

const char* double_path() {
  const char* path = std::getenv("ANEPROF_COREML_DOUBLE");
  return path != nullptr && *path != '\0' ? path : nullptr;
}

}  // namespace

bool has_frameworks() {
  return is_test_double();
}

bool is_test_double() {
  return double_path() != nullptr;
}

void* open_framework(const std::string& /*name*/) {
  if (!has_frameworks()) throw Error(ErrorCode::engine_unavailable, "Core ML exists only on macOS.");
  void* library = ::dlopen(double_path(), RTLD_NOW);
  if (library == nullptr)
    throw Error(ErrorCode::engine_unavailable, "The test double did not load: {}", ::dlerror());
  return library;
}

// The GNU runtime has no objc_msgSend.
Implementation implementation_of(Id receiver, Selector selector) {
  static auto* const look_up = find_function<Implementation(Id, Selector)>("Foundation", "objc_msg_lookup");
  return look_up(receiver, selector);
}

}  // namespace aneprof::objc
