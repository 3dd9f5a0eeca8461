#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/flag_helpers.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "core/report/text/history_text.hpp"

namespace aneprof {
namespace {

struct MarkOptions : ClientOptions {
  std::string change_id;
  Omittable<ChangeMark> mark;
};

void add_mark_flags(CLI::App& app, MarkOptions& options) {
  app.add_option("change", options.change_id, "A change point's id")->required();
  add_choice(app, "mark", options.mark, "The mark: intended, noise, or none to remove a mark")->required();
}

ExitStatus run_mark(const MarkOptions& options) {
  const Change change = connect_to_daemon(options).mark_change(options.change_id, options.mark.value());
  print_document(options, change, changes_text({change}));
  return ExitStatus::fine;
}

}  // namespace

void add_mark_command(CommandGroup& commands) {
  commands.add("mark", "Mark a change point as intended, or as noise", run_mark, add_mark_flags);
}

}  // namespace aneprof
