#include "core/engines/objc/frameworks.hpp"

#include <dlfcn.h>

#include "core/values/error.hpp"

namespace aneprof::objc {

void* find_symbol(const std::string& framework, const char* name) {
  void* address = ::dlsym(open_framework(framework), name);
  if (address == nullptr)
    throw Error(ErrorCode::engine_unavailable, "This system's {} has no {}.", framework, name);
  return address;
}

}  // namespace aneprof::objc
