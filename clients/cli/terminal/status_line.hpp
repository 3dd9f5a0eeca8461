#pragma once

#include <string>
#include <string_view>

namespace aneprof {

// Rewrites one line of stderr, if that is a terminal. Empty text clears it.
void show_status(std::string_view text);
// Prints a permanent line to stderr.
void print_notice(std::string_view text);
void print_result(std::string_view text);

}  // namespace aneprof
