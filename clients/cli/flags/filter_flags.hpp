#pragma once

#include <CLI/CLI.hpp>

#include "clients/cli/client/daemon_client.hpp"

namespace aneprof {

// A flag that sets a query parameter, and is named as that is, with hyphens.
void add_filter(CLI::App& app, QueryParameters& filters, const std::string& parameter,
                const std::string& meaning);
// Those that both `jobs` and `history` take.
void add_shared_filters(CLI::App& app, QueryParameters& filters);

}  // namespace aneprof
