#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace aneprof {

// The sentence that follows "X is unknown": the nearest known name if one is near, else all of them.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

// "a, b or c".
std::string alternatives_text(std::vector<std::string> choices);

}  // namespace aneprof
