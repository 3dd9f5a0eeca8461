#pragma once

#include <CLI/CLI.hpp>

#include "clients/cli/client/daemon_client.hpp"

namespace aneprof {

// Adds a flag that sets a query parameter. The flag has the parameter's name, with hyphens for underscores.
void add_filter(CLI::App& app, QueryParameters& filters, const std::string& parameter,
                const std::string& meaning);
// Adds the filters that both `jobs` and `history` take.
void add_shared_filters(CLI::App& app, QueryParameters& filters);

}  // namespace aneprof
