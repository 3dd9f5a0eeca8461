#pragma once

#include <CLI/CLI.hpp>

#include <algorithm>
#include <functional>
#include <memory>

#include "clients/cli/client/client_options.hpp"
#include "clients/cli/terminal/exit_status.hpp"

namespace aneprof {

// Holds sibling commands, such as those of `aneprof token`. Flags such as --json may come before or after a
// command's name, so all commands read them into one ClientOptions.
class CommandGroup {
 public:
  using AddSharedFlags = std::function<void(CLI::App&, ClientOptions&)>;

  // Holds the result of parsing the arguments.
  struct Choice {
    ClientOptions client;
    // `run` is empty if the arguments name no command.
    std::function<ExitStatus()> run;
  };

  CommandGroup(CLI::App& app, Choice& choice, AddSharedFlags add_shared_flags)
      : app_(app), choice_(choice), add_shared_flags_(std::move(add_shared_flags)) {
    add_shared_flags_(app, choice.client);
  }

  // `Options` is ClientOptions, or derives from it.
  template <class Options>
  void add(const char* name, const char* summary, ExitStatus (*run)(const Options&),
           const std::type_identity_t<std::function<void(CLI::App&, Options&)>>& add_flags = nullptr) {
    const auto options = std::make_shared<Options>();
    CLI::App& command = *app_.add_subcommand(name, summary);
    add_shared_flags_(command, choice_.client);
    if (add_flags) add_flags(command, *options);
    command.callback([&choice = choice_, options, run] {
      static_cast<ClientOptions&>(*options) = choice.client;
      choice.run = [options, run] { return run(*options); };
    });
  }

  // Adds a command that has subcommands. By default they share this group's flags.
  CommandGroup add_group(const char* name, const char* summary,
                         const AddSharedFlags& add_shared_flags = nullptr) {
    return {*app_.add_subcommand(name, summary), choice_,
            add_shared_flags ? add_shared_flags : add_shared_flags_};
  }

  // Adds commands that the help lists together, under a title.
  void add_section(const char* title, std::initializer_list<void (*)(CommandGroup&)> adders) {
    const auto earlier = static_cast<std::ptrdiff_t>(app_.get_subcommands(nullptr).size());
    for (const auto add_command : adders) {
      add_command(*this);
    }
    const std::vector<CLI::App*> commands = app_.get_subcommands(std::function<bool(CLI::App*)>());
    std::for_each(commands.begin() + earlier, commands.end(),
                  [&](CLI::App* command) { command->group(title); });
  }

 private:
  CLI::App& app_;
  Choice& choice_;
  AddSharedFlags add_shared_flags_;
};

}  // namespace aneprof
