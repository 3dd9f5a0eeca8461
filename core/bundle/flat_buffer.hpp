#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

namespace aneprof {

// Reads a FlatBuffer that nobody has verified. Every call throws Error(invalid_model) rather than leave it.
class FlatBuffer {
 public:
  // A table is known by its position, and a field by its place in the table's definition.
  using Table = std::uint64_t;

  explicit FlatBuffer(std::string_view bytes) : bytes_(bytes), steps_left_(bytes.size()) {}

  std::string_view slice(std::uint64_t start, std::uint64_t size) const;

  template <class Number>
  Number number_at(std::uint64_t position) const {
    Number value{};
    const std::string_view source = slice(position, sizeof value);
    std::memcpy(&value, source.data(), source.size());
    return value;
  }

  Table root() const { return follow(0); }

  // A field that is left out is zero or empty.
  template <class Number>
  Number number(Table table, int field) const {
    const std::optional<std::uint64_t> position = find(table, field);
    return position ? number_at<Number>(*position) : Number{};
  }
  std::string_view bytes(Table table, int field) const;
  std::vector<Table> tables(Table table, int field);
  // Throws if the field is left out.
  Table table(Table table, int field) const;

 private:
  std::optional<std::uint64_t> find(Table table, int field) const;
  std::uint64_t follow(std::uint64_t position) const { return position + number_at<std::uint32_t>(position); }

  std::string_view bytes_;
  // Many tables can point at one long list, which would make a small file take hours.
  std::uint64_t steps_left_;
};

}  // namespace aneprof
