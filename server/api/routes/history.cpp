#include "core/report/export/csv.hpp"
#include "server/api/requests/long_responses.hpp"
#include "server/api/requests/responses.hpp"
#include "server/api/routes/handlers.hpp"
#include "server/store/history/history_store.hpp"
#include "server/store/history/project_summary.hpp"

namespace aneprof {
namespace {

// Converts points to bytes, so that a query yields to a timed loop after about as much work as an upload.
constexpr std::int64_t bytes_of_a_point = 50;

SeriesReading giving_way(RightOfWay& right_of_way) {
  return [&right_of_way](std::int64_t points) { right_of_way.give_way_after(points * bytes_of_a_point); };
}

Response history_as_json(const HistoryQuery& query, const DataDirectory& directory, Database& database,
                         RightOfWay& right_of_way) {
  constexpr std::int64_t most_points_on_a_page = 250'000;
  ListBody body(directory.scratch(), "series");
  HistoryPage page(database, query, giving_way(right_of_way));
  while (const std::optional<Series> series = page.next(most_points_on_a_page)) {
    body.add(to_json_text(*series));
  }
  return std::move(body).finish(Status::ok, History{.next_page_token = page.next_page_token()});
}

Response history_as_csv(const HistoryQuery& query, const DataDirectory& directory, Database& database,
                        RightOfWay& right_of_way) {
  HistoryPage page(database, query, giving_way(right_of_way));
  if (page.has_later_pages())
    throw Error(ErrorCode::too_large,
                "CSV has no pages, and more series match than `page_size`. Raise it, or add a filter.");
  Spool body(directory.scratch());
  body.append(history_csv({}, query.metric));
  while (const std::optional<Series> series = page.next()) {
    body.append(series_csv_rows(*series));
  }
  return spooled_response(Status::ok, "text/csv; charset=utf-8", std::move(body));
}

}  // namespace

Reply get_history(const Call& call, const DataDirectory& directory, Database& database,
                  RightOfWay& right_of_way) {
  const auto query = call.query<HistoryQuery>();
  return call.query<ReportQuery>().format == "json"
             ? history_as_json(query, directory, database, right_of_way)
             : history_as_csv(query, directory, database, right_of_way);
}

Reply list_changes(const Call& call, Database& database, RightOfWay& right_of_way) {
  return json_response(Status::ok,
                       read_changes(database, call.query<ChangesQuery>(), giving_way(right_of_way)));
}

Reply put_mark(const Call& call, const RequestRules& rules, Database& database) {
  const auto request = from_json_text<MarkRequest>(rules.check_body(call.body, "mark-request.json"));
  return json_response(Status::ok, mark_change(database, call.path_parameter, request));
}

Reply get_projects(const Call& /*call*/, Database& database) {
  return json_response(Status::ok, list_projects(database));
}

Reply get_project(const Call& call, Database& database, RightOfWay& right_of_way) {
  return json_response(Status::ok, summarise_project(database, call.path_parameter,
                                                     call.query<ProjectQuery>(), giving_way(right_of_way)));
}

}  // namespace aneprof
