#include "core/system/shared_library.hpp"

#include <dlfcn.h>

#include "core/system/packaged_file.hpp"
#include "core/values/error.hpp"

namespace aneprof {

SharedLibrary::SharedLibrary(const std::string& path)
    : handle_(::dlopen(packaged_copy_of(path).value_or(path).c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw Error(ErrorCode::internal, "A library did not load: {}", ::dlerror());
}

void* SharedLibrary::address_of(const char* name) const {
  void* address = ::dlsym(handle_, name);
  if (address == nullptr) throw Error(ErrorCode::internal, "A library is too old: {}", ::dlerror());
  return address;
}

}  // namespace aneprof
