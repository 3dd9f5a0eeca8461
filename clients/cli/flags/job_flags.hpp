#pragma once

#include <CLI/CLI.hpp>

#include "clients/cli/client/client_options.hpp"
#include "core/documents/job_request.hpp"

namespace aneprof {

// The flags that several commands share, and that no note in the schema can make.

void add_compute_units(CLI::App& app, JobRequest& request, const std::string& meaning);
// Those of coreml-cli's flags that are no field of a request, which `profile` takes too.
void add_drop_in_flags(CLI::App& app, JobRequest& request, bool& debug);

struct InputFlags {
  std::vector<std::string> inputs;
  std::vector<std::string> texts;
  std::vector<std::string> shapes;
};
void add_input_options(CLI::App& app, InputFlags& flags);

// With `on_each_chip`, --on also takes each-chip, and sets that.
void add_machine_option(CLI::App& app, JobRequest& request, bool* on_each_chip = nullptr);
void add_accept_option(CLI::App& app, JobRequest& request);
void add_name_option(CLI::App& app, JobRequest& request);
void add_report_options(CLI::App& app, ReportOptions& options);

// These two end a command's flags, since whatever follows would join their group in the help.
void add_context_options(CLI::App& app, JobContext& context);
void add_benchmark_option(CLI::App& app, JobContext& context);

}  // namespace aneprof
