#pragma once

#include <CLI/CLI.hpp>

#include <string>
#include <vector>

namespace aneprof {

// TOML, whose keys are the flags' names.
class ConfigFormat : public CLI::ConfigBase {
 public:
  std::vector<CLI::ConfigItem> from_config(std::istream& file) const override;
};

// Such a file with every setting, commented out, under its meaning.
std::string config_of_defaults(const CLI::App& app);

// The command line, with a flag added for each variable such as ANEPROF_MAX_JOB_S whose flag it lacks.
// CLI11's own way would let the config file win over the environment, and would pass over a bad value in
// silence.
std::vector<std::string> with_environment(const CLI::App& app, std::vector<std::string> arguments);

}  // namespace aneprof
