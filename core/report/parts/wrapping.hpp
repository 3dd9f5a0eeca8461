#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace aneprof {

// Joins as many items as fit in `width`, and always at least one.
std::string some_of(const std::vector<std::string>& items, std::size_t width);

// Wraps the text to the width of a screen, with its later lines indented as far as `lead` is long.
std::string wrapped(std::string_view lead, const std::string& text);

}  // namespace aneprof
