#pragma once

#include <string>
#include <string_view>

namespace aneprof {

// Rewrites one line of stderr, if that is a terminal. Empty text clears it.
void show_status(std::string_view text);
// Prints a permanent line to stderr, with one name for each option.
void print_notice(std::string_view text);
// Prints a report for people to stdout, with one name for each option.
void print_text(std::string_view text);
// Prints to stdout exactly as given.
void print_result(std::string_view text);

}  // namespace aneprof
