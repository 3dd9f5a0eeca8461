#include "server/api/requests/responses.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {

Reply list_machines(const Call& /*call*/, MachineStore& machines, ToolWatch& tools) {
  tools.notice_changes();
  return json_response(Status::ok, Fleet{machines.list()});
}

Reply forget_machine(const Call& call, MachineStore& machines) {
  machines.forget(call.path_parameter);
  return Response{.status = Status::no_content};
}

}  // namespace aneprof
