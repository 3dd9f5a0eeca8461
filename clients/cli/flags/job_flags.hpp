#pragma once

#include <CLI/CLI.hpp>

#include "clients/cli/flags/invocation.hpp"

// The flags of the commands that make jobs.
namespace aneprof {

void describe_profile(CLI::App& app, Invocation& invocation);
void describe_compare(CLI::App& app, Invocation& invocation);
void describe_fallback(CLI::App& app, Invocation& invocation);
void describe_doctor(CLI::App& app, Invocation& invocation);
void describe_coreml_cli(CLI::App& app, Invocation& invocation);

void describe_suite(CLI::App& app, Invocation& invocation);

void add_report_options(CLI::App& app, Invocation& invocation);

}  // namespace aneprof
