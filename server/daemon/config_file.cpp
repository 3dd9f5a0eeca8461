#include "server/daemon/config_file.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml.hpp>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "core/text/suggestion.hpp"

namespace aneprof {
namespace {

bool is_switch(const CLI::Option* option) {
  return option->get_expected_min() == 0;
}

bool is_setting(const CLI::Option* option) {
  return option->get_configurable() || option->get_name() == "--config";
}

bool may_hold_a_password(const toml::source_location& place) {
  std::ifstream file(place.file_name());
  std::string line;
  for (std::size_t number = 1; number <= place.last_line_number() && std::getline(file, line); ++number) {
    const auto has = [&](const char* sign) { return line.find(sign) != std::string::npos; };
    if (number >= place.first_line_number() && (has("://") || has("password") || has("secret"))) return true;
  }
  return false;
}

// toml11's own message is the clearest, but it quotes the faulty lines, which may hold a password.
std::string first_complaint(const toml::error_info& error) {
  if (std::ranges::none_of(error.locations(), [](const auto& one) { return may_hold_a_password(one.first); }))
    return toml::format_error(error);
  const auto& [place, hint] = error.locations().at(0);
  return fmt::format("{}:{}: {}: {}", place.file_name(), place.first_line_number(), error.title(), hint);
}

std::string variable_of(std::string name) {
  std::ranges::replace(name, '-', '_');
  return "ANEPROF_" + boost::algorithm::to_upper_copy(name);
}

std::string default_text(const CLI::Option& option) {
  if (is_switch(&option)) return "false";
  std::string value = option.get_default_str();
  if (option.get_delimiter() != '\0') return value.empty() ? "[]" : value;
  const bool is_number = !value.empty() && value.find_first_not_of("0123456789.") == std::string::npos;
  return is_number ? value : fmt::format("{:?}", value);
}

std::string origin_of(const toml::value& value) {
  return fmt::format("{}:{}", value.location().file_name(), value.location().first_line_number());
}

std::string flag_text(const toml::value& value) {
  if (value.is_string()) return value.as_string();
  if (value.is_boolean()) return value.as_boolean() ? "true" : "false";
  if (value.is_integer()) return std::to_string(value.as_integer());
  if (value.is_floating()) return fmt::to_string(value.as_floating());
  if (!value.is_array()) {
    throw CLI::ValidationError(origin_of(value),
                               "expected a text, a number or a list. The file has no [sections].");
  }
  std::vector<std::string> parts;
  std::ranges::transform(value.as_array(), std::back_inserter(parts), flag_text);
  return fmt::to_string(fmt::join(parts, ","));
}

}  // namespace

Arguments::Arguments(const CLI::App& app, std::vector<std::string> words) : words_(std::move(words)) {
  for (const CLI::Option* option : app.get_options(is_setting)) {
    const std::string variable = variable_of(option->get_single_name());
    if (const char* value = std::getenv(variable.c_str()); value != nullptr && *value != '\0')
      add_unless_given(*option, value, variable);
  }
  if (const std::optional<std::string> file = value_of("--config")) add_file(app, with_home(*file));
}

std::string Arguments::with_origin(const std::string& complaint) const {
  for (const auto& [flag, origin] : origins_) {
    if (complaint.find(flag) != std::string::npos) return fmt::format("{}: {}", origin, complaint);
  }
  return complaint;
}

std::string Arguments::without_secrets(std::string complaint) const {
  for (auto word = words_.begin(); word != words_.end(); ++word) {
    const std::size_t value = word->starts_with("--") ? word->find('=') + 1 : 0;
    const std::string& flag = value == 0 && word != words_.begin() ? word[-1] : *word;
    const bool is_secret = word->find("://") != std::string::npos ||
                           word->find("password=") != std::string::npos ||
                           (flag.starts_with("--s3") && !word->substr(value).starts_with("--"));
    if (is_secret && value < word->size())
      boost::algorithm::replace_all(complaint, word->substr(value), "...");
  }
  return complaint;
}

std::optional<std::string> Arguments::value_of(const std::string& flag) const {
  for (auto word = words_.begin(); word != words_.end(); ++word) {
    if (word->starts_with(flag + '=')) return word->substr(flag.size() + 1);
    if (*word == flag && word + 1 != words_.end()) return word[1];
  }
  return std::nullopt;
}

void Arguments::add_unless_given(const CLI::Option& option, const std::string& value,
                                 const std::string& origin) {
  const std::string flag = option.get_name();
  if (value_of(flag) || std::ranges::count(words_, flag) > 0) return;
  if (is_switch(&option)) {
    words_.insert(words_.begin(), flag + '=' + value);
  } else {
    words_.insert(words_.begin(), {flag, value});
  }
  origins_[flag] = origin;
}

void Arguments::add_file(const CLI::App& app, const std::string& file) {
  const auto parsed = toml::try_parse(file);
  if (parsed.is_err()) throw CLI::ValidationError("--config", first_complaint(parsed.as_err().at(0)));
  std::vector<std::string> known;
  for (const CLI::Option* option : app.get_options(is_setting)) {
    if (option->get_configurable()) known.push_back(option->get_single_name());
  }
  for (const auto& [key, value] : parsed.as_ok().as_table()) {
    const std::string text = flag_text(value);
    std::string name = key;
    std::ranges::replace(name, '_', '-');
    if (std::ranges::find(known, name) == known.end())
      throw CLI::ValidationError(origin_of(value),
                                 fmt::format("{:?} is no setting. {}", key, suggest(name, known)));
    if (!text.empty() || value.is_array())
      add_unless_given(*app.get_option("--" + name), text, origin_of(value));
  }
}

std::string config_of_defaults(const CLI::App& app) {
  std::string text =
      "# aneprofd's settings, each at its default. To change one, remove the # before it, and restart the "
      "daemon.\n"
      "# A variable such as ANEPROF_MAX_JOB_S wins over this file, and a flag such as --max-job-s over "
      "both.\n";
  std::string group;
  for (const CLI::Option* option : app.get_options(is_setting)) {
    if (!option->get_configurable()) continue;
    if (group != option->get_group()) text += fmt::format("\n### {}\n", group = option->get_group());
    text += fmt::format("\n## {}.\n# {} = {}\n", option->get_description(), option->get_single_name(),
                        default_text(*option));
  }
  return text;
}

std::string with_home(const std::string& path) {
  const char* home = std::getenv("HOME");
  return path.starts_with("~/") && home != nullptr ? home + path.substr(1) : path;
}

}  // namespace aneprof
