#pragma once

#include <CLI/CLI.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace aneprof {

// The command line, with a flag added for each setting that only a variable or the TOML file gives.
// CLI11's own way lets the file win over the environment, and passes over mistakes in either.
class Arguments {
 public:
  Arguments(const CLI::App& app, std::vector<std::string> words);

  const std::vector<std::string>& words() const { return words_; }
  // CLI11's complaint about a flag, with where that was really written.
  std::string with_origin(const std::string& complaint) const;
  // It quotes the words that it did not expect, such as the URL after a mistyped flag.
  std::string without_secrets(std::string complaint) const;

 private:
  std::optional<std::string> value_of(const std::string& flag) const;
  void add_unless_given(const CLI::Option& option, const std::string& value, const std::string& origin);
  void add_file(const CLI::App& app, const std::string& file);

  std::vector<std::string> words_;
  std::map<std::string, std::string> origins_;
};

// Such a file with every setting, commented out, under its meaning.
std::string config_of_defaults(const CLI::App& app);

// No shell has expanded the ~ of a path in a file.
std::string with_home(const std::string& path);

}  // namespace aneprof
