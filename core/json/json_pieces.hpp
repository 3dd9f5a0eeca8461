#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace aneprof {

// These functions split JSON that is known to be valid without building its tree, which would take several
// times the memory of the text. Each piece is JSON too.

// Does nothing unless `json` is an array.
void for_each_element(std::string_view json, const std::function<void(std::string_view)>& visit);

// Does nothing unless `json` is an object.
void for_each_member(std::string_view json,
                     const std::function<void(const std::string& key, std::string_view value)>& visit);

// Returns the first character that is not white space, such as '[' or '{', or a space if there is none.
char opening_of(std::string_view json);

}  // namespace aneprof
