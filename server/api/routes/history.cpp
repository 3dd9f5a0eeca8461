#include "core/report/export/csv.hpp"
#include "server/api/requests/long_responses.hpp"
#include "server/api/requests/responses.hpp"
#include "server/api/routes/handlers.hpp"
#include "server/store/history/history_store.hpp"

namespace aneprof {
namespace {

// A reader gives way once it has read about as much as an upload has hashed when that does.
constexpr std::int64_t bytes_of_a_point = 50;

SeriesReading giving_way(Services& services) {
  return
      [&services](std::int64_t points) { services.right_of_way.give_way_after(points * bytes_of_a_point); };
}

Response history_as_json(const HistoryQuery& query, Services& services) {
  constexpr std::int64_t most_points_on_a_page = 250'000;
  ListBody body(services.scratch, "series");
  HistoryPage page(services.database, query, giving_way(services));
  while (const std::optional<Series> series = page.next(most_points_on_a_page)) {
    body.add(to_json_text(*series));
  }
  return std::move(body).finish(Status::ok, History{.next_page_token = page.next_page_token()});
}

Response history_as_csv(const HistoryQuery& query, Services& services) {
  HistoryPage page(services.database, query, giving_way(services));
  if (page.has_later_pages())
    throw Error(ErrorCode::too_large,
                "CSV has no pages, and more series match than `page_size`. Raise it, or add a filter.");
  Spool body(services.scratch);
  body.append(history_csv({}, query.metric));
  while (const std::optional<Series> series = page.next()) {
    body.append(series_csv_rows(*series));
  }
  return spooled_response(Status::ok, "text/csv; charset=utf-8", std::move(body));
}

}  // namespace

Reply get_history(const Call& call, Services& services) {
  const auto query = call.query<HistoryQuery>();
  return call.query<ReportQuery>().format == "json" ? history_as_json(query, services)
                                                    : history_as_csv(query, services);
}

Reply list_changes(const Call& call, Services& services) {
  return json_response(Status::ok,
                       read_changes(services.database, call.query<ChangesQuery>(), giving_way(services)));
}

Reply put_mark(const Call& call, Services& services) {
  const auto request = from_json_text<MarkRequest>(services.rules.check_body(call.body, "mark-request.json"));
  return json_response(Status::ok, mark_change(services.database, call.path_parameter, request.mark));
}

}  // namespace aneprof
