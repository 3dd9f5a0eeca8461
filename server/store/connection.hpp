#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "core/documents/digest.hpp"
#include "core/documents/enum_names.hpp"
#include "core/documents/timestamp.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace aneprof {

// A statement's parameter or a row's column. Times are stored as microseconds, and enums by name.
class SqlValue {
 public:
  using Content = std::variant<std::monostate, std::int64_t, double, std::string>;

  SqlValue() = default;
  SqlValue(int value) : content_(std::int64_t{value}) {}
  SqlValue(std::int64_t value) : content_(value) {}
  SqlValue(double value) : content_(value) {}
  SqlValue(std::string value) : content_(std::move(value)) {}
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

 private:
  Names names_;
  SqlValues values_;
};

// One SQLite connection, for one thread at a time.
class Connection {
 public:
  enum class Access : std::uint8_t { read_write, read_only };
  // Small at first, since the system caches the file too, and an idle daemon should leave the memory to the
  // models.
  enum class Cache : std::uint8_t { small, large };

  explicit Connection(const std::filesystem::path& path, Access access = Access::read_write);

  std::vector<Row> query(const std::string& sql, const SqlValues& parameters = {});
  std::optional<Row> query_one(const std::string& sql, const SqlValues& parameters = {});
  // Returns the number of rows changed.
  std::int64_t execute(const std::string& sql, const SqlValues& parameters = {});
  void run_script(const std::string& sql);
  void set_cache(Cache cache);
  void roll_back() noexcept;

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  void check(int status) const;
  sqlite3_stmt* prepare(const std::string& sql);
  void bind(sqlite3_stmt* statement, const SqlValues& parameters) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::map<std::string, Statement> statements_;
};

}  // namespace aneprof
