#include "server/store/postgres/postgres_values.hpp"

#include <bit>
#include <cstdint>

#include "core/values/error.hpp"

namespace aneprof {
namespace {

// These ids come from PostgreSQL's pg_type catalogue, where they are fixed.
enum TypeId : std::uint16_t {
  bool_type = 16,
  bytea_type = 17,
  name_type = 19,
  int8_type = 20,
  int4_type = 23,
  text_type = 25,
  float8_type = 701,
};

// A user's text can hold a NUL, and PostgreSQL's cannot. So NUL and this byte are stored as this byte and a
// digit.
constexpr char escape_byte = '\x01';

std::string without_nuls(std::string_view text) {
  std::string stored;
  stored.reserve(text.size());
  for (const char byte : text) {
    if (byte == '\0' || byte == escape_byte) {
      stored += {escape_byte, static_cast<char>('0' + byte)};
    } else {
      stored += byte;
    }
  }
  return stored;
}

std::string with_nuls(std::string_view stored) {
  std::string text;
  for (std::size_t at = 0; (at = stored.find(escape_byte)) < stored.size() - 1 && !stored.empty();) {
    text.append(stored.substr(0, at)).push_back(static_cast<char>(stored[at + 1] - '0'));
    stored.remove_prefix(at + 2);
  }
  return text.append(stored);
}

std::uint64_t from_big_endian(std::string_view bytes) {
  std::uint64_t bits = 0;
  for (const unsigned char byte : bytes) {
    bits = (bits << 8U) | byte;
  }
  return bits;
}

SqlValue value_of_type(Oid type, std::string_view bytes) {
  switch (type) {
    case bool_type:
    case int8_type: return static_cast<std::int64_t>(from_big_endian(bytes));
    case int4_type: return static_cast<std::int32_t>(from_big_endian(bytes));
    case float8_type: return std::bit_cast<double>(from_big_endian(bytes));
    case bytea_type: return Bytes{std::string(bytes)};
    case name_type:
    case text_type: return with_nuls(bytes);
    default: throw Error(ErrorCode::internal, "A query gave a value of PostgreSQL's type {}.", type);
  }
}

}  // namespace

PostgresParameters::PostgresParameters(const SqlValues& values)
    : texts_(values.size()), starts_(values.size()), lengths_(values.size()), formats_(values.size()) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    const SqlValue::Content& content = values[index].content();
    if (const auto* bytes = std::get_if<Bytes>(&content)) {
      starts_[index] = bytes->data.data();
      lengths_[index] = static_cast<int>(bytes->data.size());
      formats_[index] = binary_format;
      continue;
    }
    std::string& text = texts_[index];
    if (const auto* integer = std::get_if<std::int64_t>(&content)) text = std::to_string(*integer);
    if (const auto* real = std::get_if<double>(&content)) text = fmt::to_string(*real);
    if (const auto* words = std::get_if<std::string>(&content)) text = without_nuls(*words);
    if (!values[index].is_null()) starts_[index] = text.c_str();
  }
}

std::vector<Row> rows_of(const PGresult* result) {
  const Libpq& pq = libpq();
  std::vector<std::string> columns(pq.PQnfields(result));
  for (int column = 0; std::string& name : columns) {
    name = pq.PQfname(result, column++);
  }
  const auto names = std::make_shared<const std::vector<std::string>>(std::move(columns));
  std::vector<Row> rows;
  for (int row = 0; row < pq.PQntuples(result); ++row) {
    SqlValues values(names->size());
    for (int column = 0; column < std::ssize(values); ++column) {
      if (pq.PQgetisnull(result, row, column) != 0) continue;
      const std::string_view bytes(pq.PQgetvalue(result, row, column), pq.PQgetlength(result, row, column));
      values[column] = value_of_type(pq.PQftype(result, column), bytes);
    }
    rows.emplace_back(names, std::move(values));
  }
  return rows;
}

}  // namespace aneprof
