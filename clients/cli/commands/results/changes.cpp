#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/filter_flags.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "core/report/text/history_text.hpp"

namespace aneprof {
namespace {

struct ChangesOptions : ClientOptions {
  QueryParameters filters;
};

void add_changes_flags(CLI::App& app, ChangesOptions& options) {
  add_filter(app, options.filters, "metric", "Only this metric");
  add_filter(app, options.filters, "project", "Only this project");
  add_filter(app, options.filters, "benchmark", "Only this benchmark");
  add_filter(app, options.filters, "branch", "Only this branch");
  add_filter(app, options.filters, "since", "Only from this time or date on, in UTC");
  add_filter(app, options.filters, "limit", "The maximum number of changes to list");
}

ExitStatus run_changes(const ChangesOptions& options) {
  const ChangeList list = connect_to_daemon(options).list_changes(options.filters);
  if (list.unmatched) throw Error(ErrorCode::not_found, "{}", *list.unmatched);
  print_document(options, list, changes_text(list.changes));
  return ExitStatus::fine;
}

}  // namespace

void add_changes_command(CommandGroup& commands) {
  commands.add("changes", "List the change points: the commits at which a metric moved to a new level",
               run_changes, add_changes_flags);
}

}  // namespace aneprof
