#include "server/api/requests/responses.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {

Reply clean_up(const Call& /*call*/, Services& services) {
  return json_response(Status::ok, services.janitor.clean_up());
}

Reply prepare_backup(const Call& /*call*/, Services& services) {
  return json_response(Status::created, services.backups.prepare(services.machine.name));
}

Reply delete_database_copy(const Call& call, Services& services) {
  services.backups.remove_copy(Digest::parse(call.path_parameter));
  return Response{.status = Status::no_content};
}

Reply get_database_copy(const Call& call, Services& services) {
  return file_response(services.backups.open_copy(Digest::parse(call.path_parameter)));
}

}  // namespace aneprof
