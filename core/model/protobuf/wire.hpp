#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

// These functions walk protobuf bytes in place. A parser would copy every weight that a message holds,
// whereas these never read the weights.
namespace aneprof {

struct WireField {
  int number = 0;
  // Holds the value of a varint field.
  std::uint64_t value = 0;
  // Holds the payload of a message, a string or a fixed-width number.
  std::string_view bytes;
  // Spans the whole field, including its tag.
  std::string_view encoded;
};

// Removes the first field from `message` and returns it. Throws Error(invalid_model) for invalid protobuf.
WireField take_field(std::string_view& message);
void for_each_field(std::string_view message, const std::function<void(const WireField&)>& visit);

std::string encode_field(int number, std::string_view bytes);

[[noreturn]] void refuse_deep_nesting();

}  // namespace aneprof
