#pragma once

#include "clients/cli/client/dashboard_links.hpp"
#include "clients/cli/flags/invocation.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/json/json_text.hpp"

namespace aneprof {

// Prints it as --json or --format asks, and writes each --report. Jobs that are no batch print as a list.
void put_out_reports(const Invocation& invocation, const Batch& batch, const DaemonClient& daemon);

template <class Document>
void print_document(const Invocation& invocation, const Document& document, const std::string& text) {
  print_result(invocation.json ? to_json_text(document) + '\n' : text);
}

}  // namespace aneprof
