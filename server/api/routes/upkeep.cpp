#include "server/api/requests/responses.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {

Reply clean_up(const Call& /*call*/, Janitor& janitor) {
  return json_response(Status::ok, janitor.clean_up());
}

Reply prepare_backup(const Call& /*call*/, const Lab& lab, const Backups& backups) {
  return json_response(Status::created, backups.prepare(lab.own_machine().name));
}

Reply delete_database_copy(const Call& call, const Backups& backups) {
  backups.remove_copy(Digest::parse(call.path_parameter));
  return Response{.status = Status::no_content};
}

Reply get_database_copy(const Call& call, const Backups& backups) {
  return file_response(backups.open_copy(Digest::parse(call.path_parameter)));
}

}  // namespace aneprof
