#include "server/api/requests/responses.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {

Reply list_machines(const Call& /*call*/, Services& services) {
  return json_response(Status::ok, Fleet{services.machines.list()});
}

Reply forget_machine(const Call& call, Services& services) {
  services.machines.forget(call.path_parameter);
  return Response{.status = Status::no_content};
}

}  // namespace aneprof
