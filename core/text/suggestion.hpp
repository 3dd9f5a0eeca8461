#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace aneprof {

// Returns a sentence to follow "X is unknown". It suggests a close known name, or else lists all of them.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

// Joins the choices as "a, b or c".
std::string alternatives_text(std::vector<std::string> choices);

}  // namespace aneprof
