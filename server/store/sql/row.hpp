#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "core/values/digest.hpp"
#include "core/values/enum_names.hpp"
#include "core/values/timestamp.hpp"

namespace aneprof {

struct Bytes {
  std::string data;
};

// Holds a statement's parameter or a row's column. Times are stored as microseconds, and enums by name.
class SqlValue {
 public:
  using Content = std::variant<std::monostate, std::int64_t, double, std::string, Bytes>;

  SqlValue() = default;
  SqlValue(int value) : content_(std::int64_t{value}) {}
  SqlValue(std::int64_t value) : content_(value) {}
  SqlValue(double value) : content_(value) {}
  SqlValue(std::string value) : content_(std::move(value)) {}
  SqlValue(Bytes value) : content_(std::move(value)) {}
  SqlValue(Timestamp value) : content_(value.microseconds()) {}
  SqlValue(const Digest& value) : content_(value.text()) {}
  template <class Enum>
    requires std::is_enum_v<Enum>
  SqlValue(Enum value) : content_(name_of(value)) {}
  template <class T>
  SqlValue(const std::optional<T>& value) : SqlValue(value ? SqlValue(*value) : SqlValue()) {}

  const Content& content() const { return content_; }
  bool is_null() const { return std::holds_alternative<std::monostate>(content_); }
  std::int64_t integer() const { return std::get<std::int64_t>(content_); }
  double real() const { return std::get<double>(content_); }
  const std::string& text() const { return std::get<std::string>(content_); }
  const std::string& bytes() const { return std::get<Bytes>(content_).data; }
  Timestamp time() const { return Timestamp(integer()); }
  Digest digest() const { return Digest::parse(text()); }
  std::optional<std::string> optional_text() const {
    return is_null() ? std::nullopt : std::optional(text());
  }
  std::optional<double> optional_real() const { return is_null() ? std::nullopt : std::optional(real()); }
  std::optional<Timestamp> optional_time() const { return is_null() ? std::nullopt : std::optional(time()); }
  template <class Enum>
  Enum enumerator() const {
    return enum_named<Enum>(text()).value();
  }

 private:
  Content content_;
};

using SqlValues = std::vector<SqlValue>;

class Row {
 public:
  // The rows of one query share the names of their columns.
  using Names = std::shared_ptr<const std::vector<std::string>>;

  Row(Names names, SqlValues values) : names_(std::move(names)), values_(std::move(values)) {}
  const SqlValue& operator[](std::string_view column) const {
    return values_.at(std::ranges::find(*names_, column) - names_->begin());
  }
  const std::vector<std::string>& names() const { return *names_; }
  const SqlValues& values() const { return values_; }

 private:
  Names names_;
  SqlValues values_;
};

}  // namespace aneprof
