#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/client_flags.hpp"
#include "clients/cli/flags/flag_helpers.hpp"
#include "clients/cli/local/tool_install.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/report/parts/table.hpp"
#include "core/tools/python_tools.hpp"

namespace aneprof {
namespace {

struct ToolsOptions : ClientOptions {
  std::vector<std::string> names;
};

void add_tool_names(CLI::App& app, ToolsOptions& options) {
  app.add_option("name", options.names,
                 "The tools: coremltools, which `fix` needs, or coreai or iree, for the engine of that name")
      ->required();
}

ExitStatus run_tools_install(const ToolsOptions& options) {
  ToolList done;
  std::string text;
  for (const PythonTool tool : to_enumerators<PythonTool>("The tool", options.names)) {
    const bool is_new = install_tool(tool, print_notice);
    const ToolInfo& info = done.tools.emplace_back(describe_tool(tool));
    text += fmt::format("{} {} is installed{}.\n", info.name, info.version, is_new ? "" : " already");
  }
  print_document(options, done, text);
  return ExitStatus::fine;
}

ExitStatus run_tools_list(const ClientOptions& options) {
  const ToolList list{.tools = list_tools()};
  Table table({Align::left, Align::left, Align::left});
  table.add({"Tool", "Version", "State"});
  for (const ToolInfo& tool : list.tools) {
    table.add({tool.name, tool.version, name_of(tool.state)});
  }
  print_document(options, list,
                 fmt::format("{}Their folder is {}.\n", table.text(), printable(tools_directory().string())));
  return ExitStatus::fine;
}

ExitStatus run_tools_remove(const ToolsOptions& options) {
  ToolList done;
  std::string text;
  for (const PythonTool tool : to_enumerators<PythonTool>("The tool", options.names)) {
    text += fmt::format("{} {}.\n", name_of(tool),
                        remove_tool(tool, print_notice) ? "is removed" : "was not installed");
    done.tools.push_back(describe_tool(tool));
  }
  print_document(options, done, text);
  return ExitStatus::fine;
}

}  // namespace

void add_tools_command(CommandGroup& commands) {
  CommandGroup group = commands.add_group(
      "tools", "Manage the Python environments that this account's daemons use, on this machine",
      add_json_flag);
  group.add("install",
            "Install a tool in its own Python environment, with pinned versions. It is safe to interrupt, "
            "and to repeat",
            run_tools_install, add_tool_names);
  group.add("list", "List the tools, and whether each is installed", run_tools_list);
  group.add("remove", "Delete a tool's Python environment", run_tools_remove, add_tool_names);
}

}  // namespace aneprof
