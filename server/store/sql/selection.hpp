#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/store/sql/connection.hpp"

namespace aneprof {

// Builds the conditions of a WHERE clause, and keeps the user's values apart as parameters.
class Selection {
 public:
  // Leaves the condition out if the value is null. Every ? in it stands for that value.
  Selection& where(const std::string& condition, const SqlValue& value);

  std::string sql() const;
  // Returns the conditions' values, followed by `later`.
  SqlValues parameters(const SqlValues& later = {}) const;
  // Returns text that is equal for equal selections.
  std::string fingerprint() const;

 private:
  std::vector<std::string> conditions_;
  SqlValues values_;
};

// Returns the condition for a filter that takes a model's id or its name. The condition names only one
// column, so that either database can use its index.
std::string model_condition(const std::optional<std::string>& model);

// A page starts after the last row of the page before, so rows added meanwhile are not repeated.
class Page {
 public:
  // Throws if the token did not come from a list with this fingerprint.
  Page(std::int64_t asked_size, const std::string& token, const std::string& fingerprint);

  std::optional<std::int64_t> last_seen_sequence() const { return last_seen_sequence_; }
  // Returns one more than the page holds. The extra row tells whether another page follows.
  std::int64_t rows_to_fetch() const { return size_ + 1; }
  std::string token_after(const Row& row) const;

  // Drops the extra row, and returns the next page's token. The rows have a `sequence` column.
  std::string cut(std::vector<Row>& rows) const;

 private:
  std::int64_t size_;
  std::string token_prefix_;
  std::optional<std::int64_t> last_seen_sequence_;
};

}  // namespace aneprof
