#pragma once

#include <string>

namespace aneprof {

// Loads a library at run time, so that only the programs that use it load it. It is never unloaded.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& path);

  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }

 private:
  void* address_of(const char* name) const;

  void* handle_;
};

}  // namespace aneprof

// In a struct that has a SharedLibrary called `library`, declares a member with a C function's name and type.
// NOLINTBEGIN(bugprone-macro-parentheses): a declarator cannot have them.
#define ANEPROF_LOADED(function) \
  decltype(&::function) function = library.find<decltype(::function)>(#function)
// NOLINTEND(bugprone-macro-parentheses)
