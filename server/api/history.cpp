#include "core/report/csv.hpp"
#include "server/api/handlers.hpp"
#include "server/api/responses.hpp"
#include "server/store/history_store.hpp"

namespace aneprof {

Reply get_history(const Call& call, Services& services) {
  const auto query = call.query<HistoryQuery>();
  const History history = read_history(services.database, query);
  if (call.query<ReportQuery>().format == "json") return json_response(Status::ok, history);
  if (!history.next_page_token.empty())
    throw Error(ErrorCode::too_large,
                "CSV has no pages, and more series match than `page_size`. Raise it, or add a filter.");
  return typed_response(Status::ok, "text/csv; charset=utf-8", history_csv(history.series, query.metric));
}

Reply list_changes(const Call& call, Services& services) {
  return json_response(Status::ok, read_changes(services.database, call.query<ChangesQuery>()));
}

Reply put_mark(const Call& call, Services& services) {
  const auto request = from_json_text<MarkRequest>(services.rules.check_body(call.body, "mark-request.json"));
  return json_response(Status::ok, mark_change(services.database, call.path_parameter, request.mark));
}

}  // namespace aneprof
