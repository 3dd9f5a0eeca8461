#include "clients/cli/terminal/exit_status.hpp"

#include "clients/cli/terminal/status_line.hpp"
#include "core/report/parts/table.hpp"
#include "core/values/error.hpp"

namespace aneprof {

ExitStatus report_fault(const std::exception& exception) {
  print_notice("aneprof: " + printable(exception.what()));
  if (dynamic_cast<const NoDaemon*>(&exception) != nullptr) return ExitStatus::no_daemon;
  if (dynamic_cast<const Interrupted*>(&exception) != nullptr) return ExitStatus::interrupted;
  const auto* error = dynamic_cast<const Error*>(&exception);
  // Anything else is one of the user's own files that could not be read or written.
  if (error == nullptr) return ExitStatus::bad_input;
  switch (error->code()) {
    case ErrorCode::shutting_down:
    case ErrorCode::store_unavailable:
    case ErrorCode::too_many_connections: return ExitStatus::no_daemon;
    case ErrorCode::queue_full:
    case ErrorCode::draining:
    case ErrorCode::disk_full:
    case ErrorCode::internal: return ExitStatus::job_failed;
    default: return ExitStatus::bad_input;
  }
}

}  // namespace aneprof
