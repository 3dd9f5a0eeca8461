#include "server/store/sql/selection.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "core/system/sha256.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

constexpr std::int64_t default_page_size = 50;
constexpr std::int64_t max_page_size = 1000;
constexpr std::size_t token_prefix_length = 12;

}  // namespace

Selection& Selection::where(const std::string& condition, const SqlValue& value) {
  if (!value.is_null()) {
    conditions_.push_back(condition);
    values_.insert(values_.end(), std::ranges::count(condition, '?'), value);
  }
  return *this;
}

std::string Selection::sql() const {
  return conditions_.empty() ? "TRUE" : fmt::format("({})", fmt::join(conditions_, ") AND ("));
}

SqlValues Selection::parameters(const SqlValues& later) const {
  SqlValues all = values_;
  all.insert(all.end(), later.begin(), later.end());
  return all;
}

std::string Selection::fingerprint() const {
  std::string text = sql();
  for (const SqlValue& value : values_) {
    const auto* words = std::get_if<std::string>(&value.content());
    text += words != nullptr ? fmt::format(" {:?}", *words) : fmt::format(" {}", value.integer());
  }
  return text;
}

std::string model_condition(const std::optional<std::string>& model) {
  const bool is_id =
      model && Digest::looks_like(*model) && Digest::of_file_name(model->substr(model->find(':') + 1));
  return is_id ? "model_id = ?" : "model_name = ?";
}

Page::Page(std::int64_t asked_size, const std::string& token, const std::string& fingerprint)
    : size_(asked_size == 0 ? default_page_size : std::min(asked_size, max_page_size)),
      token_prefix_(digest_of_bytes(fingerprint).hex().substr(0, token_prefix_length)) {
  if (token.empty()) return;
  if (token.starts_with(token_prefix_)) {
    const char* end = token.data() + token.size();
    const auto read = std::from_chars(token.data() + token_prefix_length, end, last_seen_sequence_.emplace());
    if (read.ec == std::errc() && read.ptr == end) return;
  }
  throw Error(ErrorCode::invalid_request,
              "`page_token` does not belong to this list. Send a `next_page_token` with the filters of the "
              "request that returned it.");
}

std::string Page::token_after(const Row& row) const {
  return fmt::format("{}{}", token_prefix_, row["sequence"].integer());
}

std::string Page::cut(std::vector<Row>& rows) const {
  if (std::ssize(rows) <= size_) return "";
  rows.pop_back();
  return token_after(rows.back());
}

}  // namespace aneprof
