#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace aneprof {

// A flag's NAME=VALUE. An equals sign in the name is written \=, and backslashes right before any equals sign
// up to the value are doubled.
struct Assignment {
  std::string name;
  std::string value;

  // Nothing if it has no equals sign that ends a name.
  static std::optional<Assignment> parse(std::string_view text);
  std::string text() const;
};

}  // namespace aneprof
