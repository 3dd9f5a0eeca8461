#pragma once

#include <CLI/CLI.hpp>

#include "core/documents/engine_options.hpp"

// A flag for each engine option, named as the option is.
namespace aneprof {

void add_engine_options(CLI::App& app, EngineOptions& options);
// The same, each after --base-.
void add_base_engine_options(CLI::App& app, EngineOptions& options);

}  // namespace aneprof
