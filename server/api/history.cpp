#include "server/api/handlers.hpp"
#include "server/api/responses.hpp"
#include "server/store/history_store.hpp"

namespace aneprof {

Reply get_history(const Call& call, Services& services) {
  return json_response(Status::ok, read_history(services.database, call.query<HistoryQuery>()));
}

Reply list_changes(const Call& call, Services& services) {
  return json_response(Status::ok, read_changes(services.database, call.query<ChangesQuery>()));
}

Reply put_mark(const Call& call, Services& services) {
  const auto request = from_json_text<MarkRequest>(services.rules.check_body(call.body, "mark-request.json"));
  return json_response(Status::ok, mark_change(services.database, call.path_parameter, request.mark));
}

}  // namespace aneprof
