#include "core/report/admin_text.hpp"

#include <fmt/format.h>

#include "core/report/quantities.hpp"
#include "core/report/table.hpp"

namespace aneprof {

std::string queue_text(const QueueStatus& queue) {
  Table submitters({Align::right, Align::left});
  for (const SubmitterLoad& submitter : queue.submitters) {
    submitters.add({grouped_text(submitter.queued), submitter.name.value_or("(no name)")});
  }
  return fmt::format("The queue is {}. {} running, and {}.\n{}", name_of(queue.state),
                     queue.running ? fmt::format("Job {} is", printable(*queue.running)) : "Nothing is",
                     count_text(queue.queued, "job waits", "jobs wait"), submitters.text("  "));
}

std::string tokens_text(const std::vector<AccessToken>& tokens) {
  if (tokens.empty()) return "No tokens. Whoever can reach the daemon is an admin.\n";
  Table table(std::vector(5, Align::left));
  table.add({"Name", "Scope", "Id", "Created", "Revoked"});
  for (const AccessToken& token : tokens) {
    table.add({token.name, name_of(token.scope), token.id, time_text(token.created_at),
               token.revoked_at ? time_text(*token.revoked_at) : "-"});
  }
  return table.text();
}

std::string clean_up_text(const CleanUpReport& report) {
  return fmt::format("Removed {}, {} ({}), and the details of {}.\n",
                     count_text(report.models, "model", "models"), count_text(report.files, "file", "files"),
                     bytes_text(report.file_bytes), count_text(report.job_details, "job", "jobs"));
}

}  // namespace aneprof
