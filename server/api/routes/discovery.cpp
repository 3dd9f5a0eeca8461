#include "core/values/version.hpp"
#include "server/api/requests/responses.hpp"
#include "server/api/routes/handlers.hpp"
#include "server/api/rules/served_schemas.hpp"

namespace aneprof {

Reply get_health(const Call& /*call*/, Database& database) {
  // A load balancer should pass over a daemon that cannot reach the database.
  database.ping();
  return json_response(Status::ok, Health{.status = "ok", .version = version()});
}

Reply get_machine(const Call& /*call*/, const Lab& lab, ToolWatch& tools) {
  tools.notice_changes();
  Machine current = lab.own_machine();
  current.tools = tools.tools();
  return json_response(Status::ok, current);
}

Reply get_openapi(const Call& /*call*/) {
  return typed_response(Status::ok, "application/json", served_openapi());
}

Reply get_schema(const Call& call) {
  return typed_response(Status::ok, "application/schema+json", served_schema(call.path_parameter));
}

}  // namespace aneprof
