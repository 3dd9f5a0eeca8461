#pragma once

#include <string_view>

namespace aneprof {

// A whole hash, or as much of one as Git abbreviates to. A commit may also be any other label.
inline bool is_commit_hash(std::string_view commit) {
  constexpr std::size_t shortest = 7;
  return commit.size() >= shortest && commit.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace aneprof
