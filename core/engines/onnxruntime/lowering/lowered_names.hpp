#pragma once

#include <string>
#include <string_view>

namespace aneprof {

// A value is called "<op>#<number>". No MIL name has this character.
constexpr char value_separator = '#';
// The graph's outputs, and the input and the output that carry a state.
constexpr std::string_view output_suffix = "#output";
constexpr std::string_view state_suffix = "#state";
constexpr std::string_view next_state_suffix = "#next";
// The output of a probed model that holds each float16 value's largest magnitude.
constexpr std::string_view peaks_name = "#peaks";

// What an op is called in the lowered model. Two stages of a pipeline can use one name.
inline std::string qualified_name(const std::string& stage, const std::string& operation) {
  return stage.empty() ? operation : stage + '/' + operation;
}

// The op, the output or the state that a value was made for.
inline std::string owner_of_value(const std::string& value) {
  return value.substr(0, value.rfind(value_separator));
}

}  // namespace aneprof
