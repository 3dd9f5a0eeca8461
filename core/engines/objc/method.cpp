#include "core/engines/objc/method.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

namespace aneprof::objc {
namespace {

constinit const Declaration* latest_declaration = nullptr;

}  // namespace

Declaration::Declaration(const char* class_name, char kind, const char* name,
                         std::span<const std::string_view> types) noexcept
    : class_name_(class_name),
      kind_(kind),
      name_(name),
      types_(types),
      next_(std::exchange(latest_declaration, this)) {}

const Declaration* Declaration::first() {
  return latest_declaration;
}

std::string Declaration::text() const {
  return fmt::format("{}[{} {}]", kind_, class_name_, name_);
}

Selector Declaration::selector() const {
  if (selector_ == nullptr)
    selector_ = find_function<Selector(const char*)>("Foundation", "sel_registerName")(name_);
  return selector_;
}

bool Declaration::returns_owned() const {
  constexpr std::array<std::string_view, 5> families = {"alloc", "copy", "init", "mutableCopy", "new"};
  return std::ranges::any_of(families, [this](std::string_view family) {
    return name().starts_with(family) && std::islower(name_[family.size()]) == 0;
  });
}

}  // namespace aneprof::objc
