#pragma once

#include <string>
#include <vector>

#include "server/store/postgres/libpq.hpp"
#include "server/store/sql/row.hpp"

namespace aneprof {

// Holds a statement's parameters as libpq takes them. The values must outlive this object.
class PostgresParameters {
 public:
  explicit PostgresParameters(const SqlValues& values);

  int count() const { return static_cast<int>(starts_.size()); }
  const char* const* starts() const { return starts_.data(); }
  const int* lengths() const { return lengths_.data(); }
  const int* formats() const { return formats_.data(); }

 private:
  std::vector<std::string> texts_;
  std::vector<const char*> starts_;
  std::vector<int> lengths_;
  std::vector<int> formats_;
};

constexpr int binary_format = 1;
// The result must be in the binary format.
std::vector<Row> rows_of(const PGresult* result);

}  // namespace aneprof
