#pragma once

#include <CLI/CLI.hpp>

#include "clients/cli/client/accuracy_sources.hpp"
#include "clients/cli/client/client_options.hpp"
#include "core/documents/job_request.hpp"

namespace aneprof {

// Several commands share these flags, which cannot be generated from the schema's notes.

void add_compute_units(CLI::App& app, JobRequest& request, const std::string& meaning);
// Adds the flags of coreml-cli that are not plain request fields. `profile` takes them too.
void add_drop_in_flags(CLI::App& app, JobRequest& request, bool& debug);

struct InputFlags {
  std::vector<std::string> inputs;
  std::vector<std::string> texts;
  std::vector<std::string> shapes;
};
void add_shape_option(CLI::App& app, std::vector<std::string>& shapes);
void add_input_options(CLI::App& app, InputFlags& flags);
void add_base_input_options(CLI::App& app, InputFlags& flags);
void add_accuracy_options(CLI::App& app, AccuracySources& sources);

// If `on_each_chip` is not null, --on also accepts each-chip, which sets it to true.
void add_machine_option(CLI::App& app, JobRequest& request, bool* on_each_chip = nullptr);
void add_accept_option(CLI::App& app, JobRequest& request);
void add_name_option(CLI::App& app, JobRequest& request);
void add_report_options(CLI::App& app, ReportOptions& options);

// Call these two last, because any flag added after them would join their group in the help.
void add_context_options(CLI::App& app, JobContext& context);
void add_benchmark_option(CLI::App& app, JobContext& context);

}  // namespace aneprof
