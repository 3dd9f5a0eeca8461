#include "core/model/protobuf/wire.hpp"

#include "core/model/graph/graph.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

enum WireType : std::uint8_t { varint = 0, fixed64 = 1, delimited = 2, fixed32 = 5 };

[[noreturn]] void refuse() {
  throw Error(ErrorCode::invalid_model, "its protobuf is cut short or garbled");
}

std::uint64_t take_varint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  refuse();
}

std::string_view take_bytes(std::string_view& bytes, std::uint64_t size) {
  if (size > bytes.size()) refuse();
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return taken;
}

void append_varint(std::string& bytes, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) {
    bytes += static_cast<char>(value | 0x80U);
  }
  bytes += static_cast<char>(value);
}

}  // namespace

WireField take_field(std::string_view& message) {
  const std::string_view start = message;
  const std::uint64_t tag = take_varint(message);
  WireField field{.number = static_cast<int>(tag >> 3)};
  switch (tag & 7U) {
    case varint: field.value = take_varint(message); break;
    case fixed64: field.bytes = take_bytes(message, 8); break;
    case fixed32: field.bytes = take_bytes(message, 4); break;
    case delimited: field.bytes = take_bytes(message, take_varint(message)); break;
    default: refuse();
  }
  if (field.number <= 0) refuse();
  field.encoded = start.substr(0, start.size() - message.size());
  return field;
}

void for_each_field(std::string_view message, const std::function<void(const WireField&)>& visit) {
  while (!message.empty()) {
    visit(take_field(message));
  }
}

std::string encode_field(int number, std::string_view bytes) {
  std::string field;
  append_varint(field, (static_cast<std::uint64_t>(number) << 3) | delimited);
  append_varint(field, bytes.size());
  return field.append(bytes);
}

void refuse_deep_nesting() {
  throw Error(ErrorCode::invalid_model, "it is nested more than {} levels deep", max_nesting);
}

}  // namespace aneprof
