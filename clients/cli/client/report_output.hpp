#pragma once

#include "clients/cli/client/client_options.hpp"
#include "clients/cli/client/daemon_client.hpp"
#include "clients/cli/terminal/exit_status.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/json/json_text.hpp"

namespace aneprof {

// Prints the batch as --json or --format asks, and writes each --report. A batch without an id is printed as
// a list of jobs.
void put_out_reports(const ReportOptions& options, const Batch& batch, const DaemonClient& daemon);

// An id that the daemon refuses is reported, and does not stop the others.
ExitStatus print_each_job(const std::vector<std::string>& ids,
                          const std::function<Job(const std::string&)>& fetch,
                          const std::function<void(const JobList&)>& show);

template <class Document>
void print_document(const ClientOptions& options, const Document& document, const std::string& text) {
  if (options.json) {
    print_result(to_json_text(document) + '\n');
  } else {
    print_text(text);
  }
}

}  // namespace aneprof
