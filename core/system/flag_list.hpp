#pragma once

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "core/values/version.hpp"

namespace aneprof {

// Lists a program's commands and flags. The manual, the man pages and the completions are made from the list.
inline nlohmann::ordered_json flag_list_of(const CLI::App& app) {
  nlohmann::ordered_json flags = nlohmann::ordered_json::array();
  for (const CLI::Option* option : app.get_options()) {
    std::vector<std::string> names;
    for (const std::string& name : option->get_snames()) {
      names.push_back('-' + name);
    }
    for (const std::string& name : option->get_lnames()) {
      names.push_back("--" + name);
    }
    flags.push_back({{"names", names},
                     {"argument", option->get_positional() ? option->get_name(true) : ""},
                     {"value", option->get_expected_min() == 0 ? "" : option->get_type_name()},
                     {"repeats", option->get_items_expected_max() > 1},
                     {"required", option->get_required()},
                     {"default", option->get_default_str()},
                     {"group", option->get_group()},
                     {"meaning", option->get_description()}});
  }
  nlohmann::ordered_json commands = nlohmann::ordered_json::array();
  for (const CLI::App* command : app.get_subcommands(nullptr)) {
    commands.push_back(flag_list_of(*command));
  }
  return {{"name", app.get_name()},
          {"summary", app.get_description()},
          {"footer", app.get_footer()},
          {"flags", flags},
          {"commands", commands}};
}

// Adds --version and --list-flags. The help leaves out --list-flags.
inline void add_self_description(CLI::App& app) {
  app.set_version_flag("--version", version_with_commit(), "Print the version and the commit");
  app.add_flag_callback("--list-flags", [&app] { throw CLI::CallForVersion(flag_list_of(app).dump(), 0); })
      ->configurable(false)
      ->group("");
}

}  // namespace aneprof
