#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace aneprof {

inline bool is_among(std::string_view text, std::initializer_list<std::string_view> candidates) {
  return std::ranges::find(candidates, text) != candidates.end();
}

}  // namespace aneprof
