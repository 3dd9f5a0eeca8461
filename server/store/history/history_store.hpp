#pragma once

#include "core/documents/history/history.hpp"
#include "core/documents/lab/queries.hpp"
#include "server/store/sql/database.hpp"
#include "server/store/sql/selection.hpp"

namespace aneprof {

// Its number, unless no series has its key.
std::optional<std::int64_t> find_series(Connection& connection, const Series& series);
// Equal for series with equal keys.
std::string key_text_of(const Series& series);

// Part of the transaction that finishes a job. Creates the series if it is new.
void add_points(Connection& connection, const Series& series);

// Called before each series, outside any transaction, with the number of points read so far.
using SeriesReading = std::function<void(std::int64_t points)>;

// One page of the history. Its series are read one at a time, so that only one is in memory.
class HistoryPage {
 public:
  HistoryPage(Database& database, const HistoryQuery& query, SeriesReading before_each);

  // Nothing at the end of the page, which comes early once it has given that many points.
  std::optional<Series> next(std::int64_t full_page_points = INT64_MAX);

  // Whether more series match than the page's size.
  bool has_later_pages() const { return has_later_pages_; }

  // Once next() has given nothing.
  std::string next_page_token() const;

 private:
  Database& database_;
  SeriesReading before_each_;
  std::int64_t max_points_;
  Selection points_;
  Page page_;
  std::vector<Row> rows_;
  bool has_later_pages_ = false;
  std::size_t series_read_ = 0;
  std::int64_t points_read_ = 0;
};

// Newest first.
ChangeList read_changes(Database& database, const ChangesQuery& query, const SeriesReading& before_each);
// Throws not_found unless the series has that change point now.
Change mark_change(Database& database, const std::string& id, ChangeMark mark);

}  // namespace aneprof
