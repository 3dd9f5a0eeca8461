#include "core/bundle/flat_buffer.hpp"

#include "core/values/error.hpp"

namespace aneprof {

std::string_view FlatBuffer::slice(std::uint64_t start, std::uint64_t size) const {
  if (start > bytes_.size() || size > bytes_.size() - start)
    throw Error(ErrorCode::invalid_model, "it points past its own end, so it may have been cut short");
  return bytes_.substr(start, size);
}

std::string_view FlatBuffer::bytes(Table table, int field) const {
  const std::optional<std::uint64_t> position = find(table, field);
  if (!position) return {};
  const std::uint64_t start = follow(*position);
  return slice(start + sizeof(std::uint32_t), number_at<std::uint32_t>(start));
}

std::vector<FlatBuffer::Table> FlatBuffer::tables(Table table, int field) {
  const std::optional<std::uint64_t> position = find(table, field);
  if (!position) return {};
  const std::uint64_t start = follow(*position);
  const std::uint64_t count = number_at<std::uint32_t>(start);
  slice(start, (count + 1) * sizeof(std::uint32_t));
  if (count > steps_left_)
    throw Error(ErrorCode::invalid_model, "its lists have more entries than it has bytes");
  steps_left_ -= count;
  std::vector<Table> found;
  found.reserve(count);
  for (std::uint64_t index = 1; index <= count; ++index) {
    found.push_back(follow(start + (index * sizeof(std::uint32_t))));
  }
  return found;
}

FlatBuffer::Table FlatBuffer::table(Table table, int field) const {
  const std::optional<std::uint64_t> position = find(table, field);
  if (!position) throw Error(ErrorCode::invalid_model, "a part that it needs is missing");
  return follow(*position);
}

// A table starts with its distance from a list of its fields' offsets, which follow two sizes.
std::optional<std::uint64_t> FlatBuffer::find(Table table, int field) const {
  const std::uint64_t offsets =
      table - static_cast<std::uint64_t>(std::int64_t{number_at<std::int32_t>(table)});
  const std::uint64_t entry = (static_cast<std::uint64_t>(field) + 2) * sizeof(std::uint16_t);
  if (entry >= number_at<std::uint16_t>(offsets)) return std::nullopt;
  const auto offset = number_at<std::uint16_t>(offsets + entry);
  return offset == 0 ? std::nullopt : std::optional(table + offset);
}

}  // namespace aneprof
