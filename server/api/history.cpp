#include "server/api/handlers.hpp"
#include "server/api/responses.hpp"
#include "server/store/history_store.hpp"

namespace aneprof {

Reply get_history(const Call& call, Services& services) {
  return json_response(Status::ok, read_history(services.database, call.query<HistoryQuery>()));
}

}  // namespace aneprof
