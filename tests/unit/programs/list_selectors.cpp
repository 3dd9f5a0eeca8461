#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/engines/objc/selectors.hpp"

// Prints each message that aneprof can send, in the columns of Apple's table, for test_selectors.py.
int main() try {
  for (const auto* method = aneprof::objc::Declaration::first(); method != nullptr; method = method->next()) {
    fmt::print("{}\t{}\t{}\t{}\t{}\n", method->class_name(), method->kind(), method->name(),
               method->types().front(), fmt::join(method->types().subspan(1), " "));
  }
  return 0;
} catch (const std::exception&) {
  return 1;
}
