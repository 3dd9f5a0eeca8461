#include <fmt/format.h>

#include <filesystem>

#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/client_flags.hpp"
#include "clients/cli/local/environment.hpp"
#include "clients/cli/terminal/option_names.hpp"
#include "core/system/flag_list.hpp"

namespace aneprof {
namespace {

std::set<std::string> flags_of_chosen_command(const CLI::App& app) {
  std::set<std::string> flags;
  for (const CLI::App* command : app.get_subcommands()) {
    for (const CLI::Option* option : command->get_options()) {
      flags.insert(option->get_lnames().begin(), option->get_lnames().end());
    }
  }
  return flags;
}

ExitStatus run_command_line(std::vector<const char*> arguments) {
  CommandGroup::Choice choice{.client = {.url = environment_value("ANEPROF_URL").value_or("")}};
  CLI::App app("Checks, fixes and profiles Core ML models. The daemon aneprofd does the work.", "aneprof");
  app.footer(
      "A token is read from ANEPROF_TOKEN. The exit status is 1 if a job failed, 2 for bad input, 3 if a "
      "gate failed, 4 if there is no daemon, and 5 if a gate could not be checked.");
  add_self_description(app);
  app.require_subcommand(0, 1);
  CommandGroup commands(app, choice, add_client_options);
  add_all_commands(commands);

  if (!arguments.empty() && std::filesystem::path(arguments.front()).filename() == "coreml-cli")
    arguments.insert(arguments.begin() + 1, "coreml-cli");
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::fine : ExitStatus::bad_input;
  }
  set_command_flags(flags_of_chosen_command(app));
  if (choice.run) return choice.run();
  fmt::print(stderr, "{}", app.help());
  return ExitStatus::bad_input;
}

}  // namespace
}  // namespace aneprof

int main(int argc, char** argv) try {
  return static_cast<int>(aneprof::run_command_line({argv, argv + argc}));
} catch (const std::exception& exception) {
  return static_cast<int>(aneprof::report_fault(exception));
}
