#pragma once

#include <CLI/CLI.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace aneprof {

// Holds the command line, plus a flag for each setting that only the environment or the TOML file gives.
// CLI11's own support lets the file win over the environment, and ignores mistakes in either.
class Arguments {
 public:
  Arguments(const CLI::App& app, std::vector<std::string> words);

  const std::vector<std::string>& words() const { return words_; }
  // Prefixes CLI11's error about a flag with the variable or the file and line that set the flag.
  std::string with_origin(const std::string& complaint) const;
  // Redacts secrets, because CLI11 quotes unexpected arguments, such as the URL after a mistyped flag.
  std::string without_secrets(std::string complaint) const;

 private:
  std::optional<std::string> value_of(const std::string& flag) const;
  void add_unless_given(const CLI::Option& option, const std::string& value, const std::string& origin);
  void add_file(const CLI::App& app, const std::string& file);

  std::vector<std::string> words_;
  std::map<std::string, std::string> origins_;
};

// Returns a TOML config file with every setting commented out, each under its description.
std::string config_of_defaults(const CLI::App& app);

// Expands a leading ~/, because no shell does that for a path in the config file.
std::string with_home(const std::string& path);

}  // namespace aneprof
