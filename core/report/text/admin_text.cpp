#include "core/report/text/admin_text.hpp"

#include <fmt/ranges.h>

#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/text/shell_word.hpp"

namespace aneprof {
namespace {

std::string standing_text(const FleetMachine& machine) {
  if (!machine.is_online())
    return fmt::format("{} since {}", name_of(machine.state), time_text(machine.seen_at));
  if (machine.trouble) return "troubled: " + *machine.trouble;
  return machine.job ? "busy with " + *machine.job : "idle";
}

}  // namespace

std::string queue_text(const QueueStatus& queue) {
  Table submitters({Align::right, Align::left});
  for (const SubmitterLoad& submitter : queue.submitters) {
    submitters.add({grouped_text(submitter.queued), submitter.name.value_or("(no name)")});
  }
  std::string running = queue.running ? fmt::format("Job {} is", printable(*queue.running)) : "Nothing is";
  if (queue.running_jobs.size() > 1) running = grouped_text(std::ssize(queue.running_jobs)) + " jobs are";
  return fmt::format("The queue is {}. {} running, and {}.{}\n{}", name_of(queue.state), running,
                     count_text(queue.queued, "job waits", "jobs wait"),
                     queue.waiting_for ? ' ' + printable(*queue.waiting_for) : "", submitters.text("  "));
}

std::string fleet_text(const Fleet& fleet) {
  if (fleet.machines.empty()) return "No machines. A daemon is one, unless it has --no-worker.\n";
  Table table(std::vector(6, Align::left));
  table.add({"Machine", "Chip", "OS", "Engines", "Labels", "State"});
  for (const FleetMachine& machine : fleet.machines) {
    std::vector<std::string> engines;
    for (const EngineInfo& engine : machine.engines) {
      if (engine.available) engines.push_back(engine.name + (engine.test_double ? " (test double)" : ""));
    }
    table.add({machine.name, machine.chip, machine.os + ' ' + machine.os_version,
               fmt::to_string(fmt::join(engines, ", ")),
               machine.labels.empty() ? "-" : fmt::to_string(fmt::join(machine.labels, ", ")),
               standing_text(machine)});
  }
  return table.text();
}

std::string tokens_text(const std::vector<AccessToken>& tokens) {
  if (tokens.empty()) return "No tokens. Only the daemon's own account can call it.\n";
  std::vector<std::string> unconfirmed;
  Table table(std::vector(5, Align::left));
  table.add({"Name", "Scope", "Id", "Created", "Revoked"});
  for (const AccessToken& token : tokens) {
    table.add({token.name, name_of(token.scope), token.id, time_text(token.created_at),
               token.revoked_at ? time_text(*token.revoked_at) : "-"});
    if (token.unconfirmed) unconfirmed.push_back(shell_word(token.name));
  }
  if (unconfirmed.empty()) return table.text();
  return fmt::format(
      "{}Since the restore, these are refused until you confirm those that should still work: aneprof token "
      "confirm {}\n",
      table.text(), printable(fmt::to_string(fmt::join(unconfirmed, " "))));
}

std::string clean_up_text(const CleanUpReport& report) {
  return fmt::format("Removed {}, {} ({}), and the details of {}.\n",
                     count_text(report.models, "model", "models"), count_text(report.files, "file", "files"),
                     bytes_text(report.file_bytes), count_text(report.job_details, "job", "jobs"));
}

}  // namespace aneprof
