#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

// Walks protobuf in place. A parser would copy every weight that a message holds, and this reads none of
// them.
namespace aneprof {

struct WireField {
  int number = 0;
  // That of a varint.
  std::uint64_t value = 0;
  // Those of a message, a string or a fixed-width number.
  std::string_view bytes;
  // The whole field, with its tag.
  std::string_view encoded;
};

// Takes one field off the front. Throws Error(invalid_model) where the bytes are no protobuf.
WireField take_field(std::string_view& message);
void for_each_field(std::string_view message, const std::function<void(const WireField&)>& visit);

std::string encode_field(int number, std::string_view bytes);

[[noreturn]] void refuse_deep_nesting();

}  // namespace aneprof
