#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "core/report/parts/table.hpp"

namespace aneprof {
namespace {

struct DeleteOptions : ClientOptions {
  std::vector<std::string> ids;
};

void add_delete_flags(CLI::App& app, DeleteOptions& options) {
  app.add_option("id", options.ids, "The ids of models, or of jobs that have ended")->required();
}

ExitStatus run_delete(const DeleteOptions& options) {
  DaemonClient daemon = connect_to_daemon(options);
  ExitStatus status = ExitStatus::fine;
  DeletedItems items;
  std::string text;
  for (const std::string& id : options.ids) {
    try {
      if (Digest::looks_like(id)) {
        daemon.delete_model(Digest::parse(id));
      } else {
        daemon.delete_job(id);
      }
      items.deleted.push_back(id);
      text += fmt::format("Deleted {}.\n", printable(id));
    } catch (const Error& error) {
      status = std::max(status, report_fault(error));
    }
  }
  print_document(options, items, text);
  return status;
}

}  // namespace

void add_delete_command(CommandGroup& commands) {
  commands.add("delete", "Delete jobs or models permanently", run_delete, add_delete_flags);
}

}  // namespace aneprof
