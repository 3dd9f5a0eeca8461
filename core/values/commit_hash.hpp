#pragma once

#include <string>
#include <string_view>

namespace aneprof {

constexpr std::size_t shortest_commit_hash = 7;

// Returns true for a full or abbreviated Git hash. A commit may also be named by any other label.
inline bool is_commit_hash(std::string_view commit) {
  return commit.size() >= shortest_commit_hash &&
         commit.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

// Either hash may be an abbreviation of the other.
inline bool is_same_commit(std::string_view one, std::string_view other) {
  if (!is_commit_hash(one) || !is_commit_hash(other)) return one == other;
  return one.starts_with(other) || other.starts_with(one);
}

// Abbreviates a full hash, and returns any other name unchanged.
inline std::string commit_text(const std::string& commit) {
  constexpr std::size_t whole_length = 40;
  constexpr std::size_t shown_length = 12;
  return commit.size() >= whole_length && is_commit_hash(commit) ? commit.substr(0, shown_length) : commit;
}

}  // namespace aneprof
