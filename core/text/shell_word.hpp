#pragma once

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace aneprof {

inline std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-.,:=/+@").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  return '\'' + boost::algorithm::replace_all_copy(text, "'", R"('\'')") + '\'';
}

}  // namespace aneprof
