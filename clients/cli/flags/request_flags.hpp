#pragma once

#include <CLI/CLI.hpp>

#include "core/documents/job_request.hpp"

namespace aneprof {

// These flags come from the notes in schemas/job-request.json and schemas/engine-options.json.

// One for each plain field that this kind of job offers on the command line.
void add_request_flags(CLI::App& app, JobRequest& request, JobKind kind);
// For a command that is no kind of job, and takes a few of them.
void add_request_flags(CLI::App& app, JobRequest& request, std::initializer_list<std::string_view> fields);

void add_engine_options(CLI::App& app, EngineOptions& options);
// The same, each after --base-.
void add_base_engine_options(CLI::App& app, EngineOptions& options);

}  // namespace aneprof
