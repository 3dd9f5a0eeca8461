#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace aneprof {

// Holds a flag's NAME=VALUE argument. An equals sign in the name is written \=. Backslashes are doubled if
// they come right before such a sign or before the separator.
struct Assignment {
  std::string name;
  std::string value;

  // Returns null if the text has no unescaped equals sign.
  static std::optional<Assignment> parse(std::string_view text);
  std::string text() const;
};

}  // namespace aneprof
