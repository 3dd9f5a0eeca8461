#pragma once

#include <string>
#include <string_view>

namespace aneprof {

// A lowered value is named "<op>#<number>". No MIL name contains this character.
constexpr char value_separator = '#';
// These suffixes mark the graph's outputs, and the input and the output that carry a state.
constexpr std::string_view output_suffix = "#output";
constexpr std::string_view state_suffix = "#state";
constexpr std::string_view next_state_suffix = "#next";
// This output of a probed model holds each float16 value's largest magnitude.
constexpr std::string_view peaks_name = "#peaks";

// Prefixes an op's name with its stage, because two stages of a pipeline can use the same name.
inline std::string qualified_name(const std::string& stage, const std::string& operation) {
  return stage.empty() ? operation : stage + '/' + operation;
}

// Returns the name of the op, output or state that a value was made for.
inline std::string owner_of_value(const std::string& value) {
  return value.substr(0, value.rfind(value_separator));
}

}  // namespace aneprof
