#pragma once

#include "core/documents/history/history.hpp"
#include "core/documents/lab/queries.hpp"
#include "server/store/sql/database.hpp"
#include "server/store/sql/selection.hpp"

namespace aneprof {

HistoryPoint to_point(const Row& row);

// Returns the sequence number of the stored series with the same key, or null if there is none.
std::optional<std::int64_t> find_series(Connection& connection, const Series& series);
// Returns text that is equal for series with equal keys.
std::string key_text_of(const Series& series);

// Runs inside the transaction that finishes a job. Creates the series if it is new.
void add_points(Connection& connection, const Series& series);

// This callback runs before each series, outside any transaction, with the number of points read so far.
using SeriesReading = std::function<void(std::int64_t points)>;

// Reads one page of the history, a series at a time, so that only one series is in memory.
class HistoryPage {
 public:
  HistoryPage(Database& database, const HistoryQuery& query, SeriesReading before_each);

  // Returns null at the end of the page. The page ends early once `full_page_points` points have been read.
  std::optional<Series> next(std::int64_t full_page_points = INT64_MAX);

  // Returns whether more series match than fit in the page's size.
  bool has_later_pages() const { return has_later_pages_; }

  // Call this only after next() has returned null.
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

// Returns the newest change first.
ChangeList read_changes(Database& database, const ChangesQuery& query, const SeriesReading& before_each);
// Visits each of a project's series of one metric, with its latest points and their change points. The visits
// are inside a transaction, which they may use.
void for_each_series_of(Database& database, const std::string& project, Metric metric, std::int64_t points,
                        const SeriesReading& before_each,
                        const std::function<void(Connection&, Series)>& visit);

// Throws not_found unless that change point is still detected in the series, or the request is `filtered`.
Change mark_change(Database& database, const std::string& id, const MarkRequest& request);

}  // namespace aneprof
