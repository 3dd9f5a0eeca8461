#pragma once

#include <CLI/CLI.hpp>

#include "clients/cli/client/client_options.hpp"

namespace aneprof {

void add_json_flag(CLI::App& app, ClientOptions& options);
// Adds --url, --ca-file and --json.
void add_client_options(CLI::App& app, ClientOptions& options);
void add_data_directory(CLI::App& app, DataFolderOptions& options);

}  // namespace aneprof
