#pragma once

#include <CLI/CLI.hpp>

#include "core/documents/job_request.hpp"

namespace aneprof {

// These flags come from the notes in schemas/job-request.json and schemas/engine-options.json.

// Adds a flag for each plain field that this kind of job offers on the command line.
void add_request_flags(CLI::App& app, JobRequest& request, JobKind kind);
// Adds flags for the named fields only, for a command that does not match one kind of job.
void add_request_flags(CLI::App& app, JobRequest& request, std::initializer_list<std::string_view> fields);

void add_engine_options(CLI::App& app, EngineOptions& options);
// Adds the engine options with the prefix --base-.
void add_base_engine_options(CLI::App& app, EngineOptions& options);

}  // namespace aneprof
