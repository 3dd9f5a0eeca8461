#include "server/daemon/config_file.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace aneprof {
namespace {

bool is_setting(const CLI::Option* option) {
  return option->get_expected_min() > 0;
}

std::string variable_of(std::string name) {
  std::ranges::replace(name, '-', '_');
  return "ANEPROF_" + boost::algorithm::to_upper_copy(name);
}

std::string default_text(const CLI::Option& option) {
  std::string value = option.get_default_str();
  if (option.get_delimiter() != '\0') return value.empty() ? "[]" : value;
  const bool is_number = !value.empty() && value.find_first_not_of("0123456789.") == std::string::npos;
  return is_number ? value : fmt::format("{:?}", value);
}

}  // namespace

std::vector<CLI::ConfigItem> ConfigFormat::from_config(std::istream& file) const {
  // Some editors open a UTF-8 file with a byte order mark, which CLI11 would take for part of the first key.
  for (const unsigned char byte : {0xEF, 0xBB, 0xBF}) {
    if (file.peek() == byte) file.ignore();
  }
  std::vector<CLI::ConfigItem> entries = ConfigBase::from_config(file);
  for (CLI::ConfigItem& item : entries) {
    std::ranges::replace(item.name, '_', '-');
  }
  std::erase_if(entries,
                [](const CLI::ConfigItem& item) { return item.inputs == std::vector<std::string>{""}; });
  return entries;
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

std::vector<std::string> with_environment(const CLI::App& app, std::vector<std::string> arguments) {
  for (const CLI::Option* option : app.get_options(is_setting)) {
    const std::string flag = "--" + option->get_single_name();
    const char* value = std::getenv(variable_of(option->get_single_name()).c_str());
    const auto gives_it = [&](const std::string& argument) {
      return argument == flag || argument.starts_with(flag + '=');
    };
    if (value != nullptr && *value != '\0' && std::ranges::none_of(arguments, gives_it))
      arguments.insert(arguments.begin(), flag + '=' + value);
  }
  return arguments;
}

}  // namespace aneprof
