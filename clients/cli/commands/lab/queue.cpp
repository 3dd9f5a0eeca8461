#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "core/report/text/admin_text.hpp"

namespace aneprof {
namespace {

struct QueueOptions : ClientOptions {
  std::string action;
  bool no_wait = false;
};

void add_queue_flags(CLI::App& app, QueueOptions& options) {
  app.add_option(
         "action", options.action,
         "pause: start no more jobs. drain: refuse new jobs, and finish the queued ones. resume: undo either")
      ->check(CLI::IsMember({"pause", "resume", "drain"}));
  app.add_flag("--no-wait", options.no_wait,
               "Return at once, without waiting for jobs to finish after pause or drain");
}

ExitStatus run_queue(const QueueOptions& options) {
  DaemonClient daemon = connect_to_daemon(options);
  const std::string& action = options.action;
  QueueStatus queue = action.empty() ? daemon.get_queue() : daemon.change_queue(action);
  while (!action.empty() && !options.no_wait && queue.state != QueueState::open && !queue.is_still()) {
    show_status(fmt::format("The queue is {}, with {} waiting", name_of(queue.state), queue.queued));
    queue = daemon.get_queue(true);
  }
  print_document(options, queue, queue_text(queue));
  return ExitStatus::fine;
}

}  // namespace

void add_queue_command(CommandGroup& commands) {
  commands.add("queue", "Show the queue, or pause, drain or resume it", run_queue, add_queue_flags);
}

}  // namespace aneprof
