#include "server/store/history_store.hpp"

#include <fmt/format.h>

#include <ranges>

#include "core/documents/json_text.hpp"
#include "server/store/selection.hpp"

namespace aneprof {
namespace {

constexpr std::string_view key_columns =
    "metric, project, benchmark, engine, engine_options, compute_units, function_name, shapes, machine, "
    "branch";
constexpr std::string_view key_parameters = "?, ?, ?, ?, ?, ?, ?, ?, ?, ?";
constexpr std::string_view points_with_jobs = "points JOIN jobs ON jobs.id = points.job_id";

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
      .where("jobs.model_id = ? OR jobs.model_name = ?", query.model)
      .where("points.os_build = ?", query.os_build)
      .where("points.time >= ?", query.since)
      .where("points.time < ?", query.until);
}

std::vector<HistoryPoint> latest_points(Connection& connection, const Selection& points,
                                        const SqlValue& series, std::int64_t count) {
  const std::vector<Row> newest_first =
      connection.query(fmt::format("SELECT job_id, commit_id, time, value, model_id, os_build, suspect FROM "
                                   "{} WHERE {} AND series = ? "
                                   "ORDER BY time DESC, points.sequence DESC LIMIT ?",
                                   points_with_jobs, points.sql()),
                       points.parameters({series, count}));
  std::vector<HistoryPoint> found;
  found.reserve(newest_first.size());
  for (const Row& row : std::views::reverse(newest_first)) {
    found.push_back({.job = row["job_id"].text(),
                     .commit = row["commit_id"].optional_text(),
                     .time = row["time"].time(),
                     .value = row["value"].real(),
                     .model = row["model_id"].digest(),
                     .os_build = row["os_build"].text(),
                     .suspect = row["suspect"].integer() != 0});
  }
  return found;
}

}  // namespace

void add_points(Connection& connection, const Series& series) {
  const SqlValues key = key_of(series);
  connection.execute(
      fmt::format("INSERT INTO series ({}) VALUES ({}) ON CONFLICT DO NOTHING", key_columns, key_parameters),
      key);
  const Row row =
      connection
          .query(fmt::format("SELECT sequence FROM series WHERE ({}) = ({})", key_columns, key_parameters),
                 key)
          .front();
  for (const HistoryPoint& point : series.points) {
    connection.execute(
        "INSERT INTO points (series, job_id, time, value, os_build, suspect) VALUES (?, ?, ?, ?, ?, ?)",
        {row["sequence"], point.job, point.time, point.value, point.os_build, point.suspect ? 1 : 0});
  }
}

History read_history(Database& database, const HistoryQuery& query) {
  Selection series = select_series(query);
  const Selection points = select_points(query);
  const Page page(query.page_size, query.page_token, series.fingerprint() + points.fingerprint());
  series.where("series.sequence > ?", page.last_seen_sequence());

  History history;
  database.read([&](Connection& connection) {
    std::vector<Row> rows = connection.query(
        fmt::format(
            "SELECT * FROM series WHERE {} AND EXISTS "
            "(SELECT 1 FROM {} WHERE points.series = series.sequence AND {}) ORDER BY sequence LIMIT ?",
            series.sql(), points_with_jobs, points.sql()),
        series.parameters(points.parameters({page.rows_to_fetch()})));
    history.next_page_token = page.cut(rows);
    for (const Row& row : rows) {
      history.series.push_back(to_series(row));
      history.series.back().points = latest_points(connection, points, row["sequence"], query.max_points);
    }
  });
  return history;
}

}  // namespace aneprof
