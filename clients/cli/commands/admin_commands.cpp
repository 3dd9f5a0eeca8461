#include <algorithm>

#include "clients/cli/client/local_daemon.hpp"
#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/text/admin_text.hpp"

namespace aneprof {

ExitStatus run_queue(const Invocation& invocation) {
  DaemonClient daemon = connect_to_daemon(invocation);
  const std::string& action = invocation.queue_action;
  QueueStatus queue = action.empty() ? daemon.get_queue() : daemon.change_queue(action);
  while (!action.empty() && !invocation.no_wait && queue.state != QueueState::open && !queue.is_still()) {
    show_status(fmt::format("The queue is {}, with {} waiting", name_of(queue.state), queue.queued));
    queue = daemon.get_queue(true);
  }
  print_document(invocation, queue, queue_text(queue));
  return ExitStatus::fine;
}

ExitStatus run_machines(const Invocation& invocation) {
  DaemonClient daemon = connect_to_daemon(invocation);
  if (invocation.machine_to_forget) daemon.forget_machine(*invocation.machine_to_forget);
  const Fleet fleet = daemon.list_machines();
  print_document(invocation, fleet, fleet_text(fleet));
  return ExitStatus::fine;
}

ExitStatus run_delete(const Invocation& invocation) {
  DaemonClient daemon = connect_to_daemon(invocation);
  ExitStatus status = ExitStatus::fine;
  DeletedItems items;
  std::string text;
  for (const std::string& id : invocation.job_ids) {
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
  print_document(invocation, items, text);
  return status;
}

ExitStatus run_clean_up(const Invocation& invocation) {
  const CleanUpReport report = connect_to_daemon(invocation).clean_up();
  print_document(invocation, report, clean_up_text(report));
  return ExitStatus::fine;
}

// The token alone goes to stdout, for a script to keep.
ExitStatus run_token_create(const Invocation& invocation) {
  BorrowedDaemon daemon(invocation, BorrowedDaemon::NewFolder::made);
  const bool is_the_first = daemon.client().list_tokens().tokens.empty();
  const AccessToken token = daemon.client().create_token(
      {.name = invocation.token_name, .scope = invocation.scope.value_or(Scope::submit)});
  print_document(invocation, token, token.token.value() + '\n');
  print_notice(fmt::format(
      "That is the token {:?}, with the scope {}. It is not shown again. Clients take it as ANEPROF_TOKEN.",
      token.name, name_of(token.scope)));
  if (is_the_first) {
    print_notice(
        "Every client needs a token from now on. The daemon's own account stays an admin: its `aneprof`, "
        "given no URL, reads owner-token in the data folder.");
  }
  return ExitStatus::fine;
}

ExitStatus run_token_list(const Invocation& invocation) {
  const TokenList list = BorrowedDaemon(invocation).client().list_tokens();
  print_document(invocation, list, tokens_text(list.tokens));
  return ExitStatus::fine;
}

ExitStatus run_token_confirm(const Invocation& invocation) {
  BorrowedDaemon daemon(invocation);
  TokenList confirmed;
  std::string text;
  for (const std::string& name : invocation.token_names) {
    text += fmt::format("Confirmed {}.\n",
                        printable(confirmed.tokens.emplace_back(daemon.client().confirm_token(name)).name));
  }
  print_document(invocation, confirmed, text);
  return ExitStatus::fine;
}

ExitStatus run_token_revoke(const Invocation& invocation) {
  const AccessToken token = BorrowedDaemon(invocation).client().revoke_token(invocation.token_name);
  print_document(invocation, token, tokens_text({token}));
  return ExitStatus::fine;
}

}  // namespace aneprof
