#include "server/store/history/history_store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <utility>

#include "core/json/json_text.hpp"
#include "core/stats/change_points.hpp"
#include "core/text/suggestion.hpp"
#include "server/store/blobs/model_store.hpp"
#include "server/store/sql/selection.hpp"

namespace aneprof {
namespace {

constexpr std::string_view key_columns =
    "metric, project, benchmark, engine, engine_options, compute_units, function_name, shapes, machine, "
    "branch";
constexpr std::string_view key_parameters = "?, ?, ?, ?, ?, ?, ?, ?, ?, ?";

SqlValues key_of(const Series& series) {
  return {series.metric,
          series.project,
          series.benchmark,
          series.engine,
          to_json_text(series.engine_options),
          series.compute_units,
          series.function.value_or(""),
          to_json_text(series.shapes),
          series.machine,
          series.branch.value_or("")};
}

std::optional<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

Series to_series(const Row& row) {
  return {.project = row["project"].text(),
          .benchmark = row["benchmark"].text(),
          .metric = row["metric"].enumerator<Metric>(),
          .engine = row["engine"].text(),
          .engine_options = from_json_text<EngineOptions>(row["engine_options"].text()),
          .compute_units = row["compute_units"].enumerator<ComputeUnits>(),
          .function = unless_empty(row["function_name"].text()),
          .shapes = from_json_text<std::map<std::string, Shape>>(row["shapes"].text()),
          .machine = row["machine"].text(),
          .branch = unless_empty(row["branch"].text())};
}

Selection select_series(const HistoryQuery& query) {
  return Selection()
      .where("series.metric = ?", query.metric)
      .where("series.project = ?", query.project)
      .where("series.benchmark = ?", query.benchmark)
      .where("series.compute_units = ?", query.compute_units)
      .where("series.engine = ?", query.engine)
      .where("series.branch = ?", query.branch)
      .where("series.machine = ?", query.machine);
}

Selection select_points(const HistoryQuery& query) {
  return Selection()
      .where(model_condition(query.model), query.model)
      .where("points.os_build = ?", query.os_build)
      .where("points.time >= ?", query.since)
      .where("points.time < ?", query.until);
}

std::vector<HistoryPoint> latest_points(Connection& connection, const Selection& points,
                                        const SqlValue& series, std::int64_t count) {
  const std::vector<Row> newest_first = connection.query(
      fmt::format("SELECT * FROM points WHERE {} AND series = ? ORDER BY time DESC, place DESC LIMIT ?",
                  points.sql()),
      points.parameters({series, count}));
  std::vector<HistoryPoint> found;
  found.reserve(newest_first.size());
  for (const Row& row : std::views::reverse(newest_first)) {
    found.push_back(to_point(row));
  }
  return found;
}

PointFacts facts_of(Connection& connection, const HistoryPoint& point, ComputeUnits units) {
  static const std::string sql = fmt::format(R"sql(
      SELECT {} AS content, (
        SELECT value FROM points JOIN series ON series.sequence = points.series
        WHERE job_id = ?2 AND metric = 'ane_percent' AND compute_units = ?3 LIMIT 1) AS ane_percent)sql",
                                             sql_of_content("?1"));
  const Row row = connection.query(sql, {point.model, point.job, units}).front();
  return {.ane_percent = row["ane_percent"].optional_real(), .content = row["content"].digest()};
}

// An empty list of changes must not pass for good news when a name was mistyped.
std::optional<std::string> explain_no_match(Connection& connection, const ChangesQuery& query) {
  if (!query.project && !query.benchmark && !query.branch && !query.metric) return std::nullopt;
  for (const auto& [column, wanted] :
       {std::pair("project", query.project), std::pair("benchmark", query.benchmark),
        std::pair("branch", query.branch)}) {
    if (!wanted) continue;
    std::vector<std::string> known;
    for (const Row& row : connection.query(
             fmt::format("SELECT DISTINCT {0} AS name FROM series WHERE {0} != '' ORDER BY 1", column))) {
      known.push_back(row["name"].text());
    }
    if (std::ranges::count(known, *wanted) == 0)
      return fmt::format("No history has the {} {:?}.{}", column, *wanted,
                         known.empty() ? "" : ' ' + suggest(*wanted, known));
  }
  return "No history matches all of those filters.";
}

Series read_series(Connection& connection, const Row& row, const Selection& points, std::int64_t count) {
  Series series = to_series(row);
  series.points = latest_points(connection, points, row["sequence"], count);
  series.change_points = find_change_points(
      series, [&](const HistoryPoint& point) { return facts_of(connection, point, series.compute_units); });
  for (ChangePoint& change : series.change_points) {
    change.id = fmt::format("{}.{}", row["sequence"].integer(), change.job);
    const std::optional<Row> marked =
        connection.query_one("SELECT mark FROM change_marks WHERE series = ? AND revision = ?",
                             {row["sequence"], change.commit.value_or(change.job)});
    if (change.diff)
      change.diff->summary = find_diff_summary(connection, change.diff->base, change.diff->candidate);
    if (marked) change.mark = (*marked)["mark"].enumerator<ChangeMark>();
  }
  return series;
}

// These are the default and the maximum number of points that the history returns for a series.
constexpr std::int64_t recent_points = 1000;
constexpr std::int64_t most_points = 10'000;

// Visits the series that have points. They are fetched in batches, and visited outside any transaction.
void for_each_series(Database& database, const Selection& series,
                     const std::function<void(const Row&)>& visit) {
  constexpr std::int64_t rows_at_a_time = 2000;
  std::vector<Row> rows;
  for (bool has_more = true; has_more; has_more = std::ssize(rows) == rows_at_a_time) {
    const std::int64_t last = rows.empty() ? 0 : rows.back()["sequence"].integer();
    database.read([&](Connection& connection) {
      rows = connection.query(fmt::format(R"sql(
        SELECT * FROM series WHERE {} AND sequence > ? AND EXISTS (SELECT 1 FROM points
        WHERE points.series = series.sequence) ORDER BY sequence LIMIT ?)sql",
                                          series.sql()),
                              series.parameters({last, rows_at_a_time}));
    });
    std::ranges::for_each(rows, visit);
  }
}

std::vector<Change> changes_of(Series series) {
  series.points.clear();
  std::vector<Change> changes;
  for (ChangePoint& change : std::exchange(series.change_points, {})) {
    changes.push_back({.series = series, .change_point = std::move(change)});
  }
  return changes;
}

ChangePoint standing_for(const HistoryPoint& point, const std::string& id) {
  return {.id = id,
          .job = point.job,
          .commit = point.commit,
          .time = point.time,
          .previous_time = point.time,
          .typical_job_before = point.job,
          .typical_job_after = point.job,
          .before = point.value,
          .after = point.value};
}

}  // namespace

HistoryPoint to_point(const Row& row) {
  return {.job = row["job_id"].text(),
          .commit = row["commit_id"].optional_text(),
          .time = row["time"].time(),
          .value = row["value"].real(),
          .low = row["low"].optional_real(),
          .high = row["high"].optional_real(),
          .model = row["model_id"].digest(),
          .os_build = row["os_build"].text(),
          .suspect = row["suspect"].integer() != 0,
          .imported = row["imported"].integer() != 0};
}

std::optional<std::int64_t> find_series(Connection& connection, const Series& series) {
  static const std::string sql =
      fmt::format("SELECT sequence FROM series WHERE ({}) = ({})", key_columns, key_parameters);
  const std::optional<Row> row = connection.query_one(sql, key_of(series));
  return row ? std::optional((*row)["sequence"].integer()) : std::nullopt;
}

std::string key_text_of(const Series& series) {
  std::string text;
  for (const SqlValue& part : key_of(series)) {
    text.append(part.text()).push_back('\0');
  }
  return text;
}

void add_points(Connection& connection, const Series& series) {
  std::optional<std::int64_t> sequence = find_series(connection, series);
  if (!sequence) {
    sequence = connection
                   .query(fmt::format("INSERT INTO series ({}) VALUES ({}) RETURNING sequence", key_columns,
                                      key_parameters),
                          key_of(series))
                   .front()["sequence"]
                   .integer();
  }
  for (const HistoryPoint& point : series.points) {
    connection.execute(
        R"sql(
        INSERT INTO points (series, time, place, job_id, commit_id, model_id, value, low, high,
          os_build, suspect, imported, model_name)
        VALUES (?1, ?2, (SELECT COALESCE(MAX(place), 0) + 1 FROM points WHERE series = ?1
        AND time = ?2), ?3, ?, ?, ?, ?, ?, ?, ?, ?, COALESCE((SELECT model_name FROM jobs
        WHERE id = ?3), '')))sql",
        {sequence, point.time, point.job, point.commit, point.model, point.value, point.low, point.high,
         point.os_build, point.suspect ? 1 : 0, point.imported ? 1 : 0});
  }
}

HistoryPage::HistoryPage(Database& database, const HistoryQuery& query, SeriesReading before_each)
    : database_(database),
      before_each_(std::move(before_each)),
      max_points_(query.max_points),
      points_(select_points(query)),
      page_(query.page_size, query.page_token, select_series(query).fingerprint() + points_.fingerprint()) {
  const Selection series = select_series(query).where("series.sequence > ?", page_.last_seen_sequence());
  database.read([&](Connection& connection) {
    rows_ = connection.query(fmt::format(
                                 R"sql(
        SELECT * FROM series WHERE {} AND EXISTS (SELECT 1 FROM points
        WHERE points.series = series.sequence AND {}) ORDER BY sequence LIMIT ?)sql",
                                 series.sql(), points_.sql()),
                             series.parameters(points_.parameters({page_.rows_to_fetch()})));
  });
  has_later_pages_ = !page_.cut(rows_).empty();
}

std::optional<Series> HistoryPage::next(std::int64_t full_page_points) {
  while (series_read_ < rows_.size() && points_read_ < full_page_points) {
    before_each_(points_read_);
    Series series;
    database_.read([&](Connection& connection) {
      series = read_series(connection, rows_[series_read_], points_, max_points_);
    });
    ++series_read_;
    points_read_ += std::ssize(series.points);
    // The series is empty if its last job was deleted after the page was chosen.
    if (!series.points.empty()) return series;
  }
  return std::nullopt;
}

std::string HistoryPage::next_page_token() const {
  return has_later_pages_ || series_read_ < rows_.size() ? page_.token_after(rows_[series_read_ - 1]) : "";
}

ChangeList read_changes(Database& database, const ChangesQuery& query, const SeriesReading& before_each) {
  const Selection series = Selection()
                               .where("metric = ?", query.metric)
                               .where("project = ?", query.project)
                               .where("benchmark = ?", query.benchmark)
                               .where("branch = ?", query.branch);
  // A slow drift is news for as long as it goes on.
  const auto time_of = [](const Change& change) {
    const ChangePoint& point = change.change_point;
    return (point.drift ? point.drift->last_time : point.time).microseconds();
  };
  ChangeList list;
  std::int64_t points_read = 0;
  for_each_series(database, series, [&](const Row& row) {
    before_each(points_read);
    Series one;
    database.read(
        [&](Connection& connection) { one = read_series(connection, row, Selection(), recent_points); });
    points_read += std::ssize(one.points);
    for (Change& change : changes_of(std::move(one))) {
      if (!query.since || time_of(change) >= query.since->microseconds())
        list.changes.push_back(std::move(change));
    }
  });
  if (points_read == 0) {
    database.read([&](Connection& connection) {
      if (const std::optional<std::string> reason = explain_no_match(connection, query))
        list.unmatched = *reason;
    });
  }
  std::ranges::stable_sort(list.changes, std::greater(), time_of);
  list.changes.resize(std::min<std::size_t>(list.changes.size(), query.limit));
  return list;
}

void for_each_series_of(Database& database, const std::string& project, Metric metric, std::int64_t points,
                        const SeriesReading& before_each,
                        const std::function<void(Connection&, Series)>& visit) {
  std::int64_t points_read = 0;
  for_each_series(database, select_series({.metric = metric, .project = project}), [&](const Row& row) {
    before_each(points_read);
    database.read([&](Connection& connection) {
      Series series = read_series(connection, row, Selection(), points);
      points_read += std::ssize(series.points);
      if (!series.points.empty()) visit(connection, std::move(series));
    });
  });
}

Change mark_change(Database& database, const std::string& id, const MarkRequest& request) {
  const std::int64_t sequence = std::strtoll(id.c_str(), nullptr, 10);
  std::vector<Change> changes;
  database.read([&](Connection& connection) {
    const std::optional<Row> row =
        connection.query_one("SELECT * FROM series WHERE sequence = ?", {sequence});
    if (!row) return;
    changes = changes_of(read_series(connection, *row, Selection(), recent_points));
    std::ranges::move(changes_of(read_series(connection, *row, Selection(), most_points)),
                      std::back_inserter(changes));
    // Some of a series' points can show a change that all of them do not.
    const std::optional<Row> point = connection.query_one(
        "SELECT * FROM points WHERE job_id = ? AND series = ?", {id.substr(id.find('.') + 1), sequence});
    if (point && request.filtered == true)
      changes.push_back({.series = to_series(*row), .change_point = standing_for(to_point(*point), id)});
  });
  const auto change = std::ranges::find(changes, id, [](const Change& one) { return one.change_point.id; });
  if (change == changes.end())
    throw Error(ErrorCode::not_found,
                "There is no change point {:?}. `aneprof changes` and GET /v1/changes list them.", id);
  ChangePoint& point = change->change_point;
  database.write([&](Connection& connection) {
    connection.execute(
        R"sql(
        INSERT INTO change_marks (series, revision, mark)
        SELECT other.sequence, ?2, ?3 FROM series AS own JOIN series AS other
          ON (own.metric, own.project, own.benchmark, own.engine, own.engine_options, own.compute_units,
              own.function_name, own.shapes, own.branch)
           = (other.metric, other.project, other.benchmark, other.engine, other.engine_options,
              other.compute_units, other.function_name, other.shapes, other.branch)
        WHERE own.sequence = ?1 AND (other.sequence = ?1 OR ?4 = 1)
        ON CONFLICT (series, revision) DO UPDATE SET mark = excluded.mark)sql",
        {sequence, point.commit.value_or(point.job), request.mark, request.every_machine == true ? 1 : 0});
  });
  point.mark = request.mark;
  return *change;
}

}  // namespace aneprof
