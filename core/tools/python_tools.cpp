#include "core/tools/python_tools.hpp"

#include <cstdlib>

#include "core/system/files.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

std::string version_in(std::string_view requirements) {
  const std::string_view line = requirements.substr(0, requirements.find('\n'));
  return std::string(line.substr(line.rfind('=') + 1));
}

}  // namespace

std::string_view requirements_of(PythonTool tool) {
  return tool_requirements().at(name_of(tool) + ".txt");
}

std::filesystem::path tools_directory() {
  const char* chosen = std::getenv("ANEPROF_TOOLS_DIR");
  if (chosen != nullptr && *chosen != '\0') return std::filesystem::absolute(chosen);
  const char* home = std::getenv("HOME");
  return std::filesystem::path(home == nullptr ? "/" : home) / ".aneprof/tools";
}

std::filesystem::path environment_of(PythonTool tool) {
  return tools_directory() / name_of(tool);
}

std::filesystem::path receipt_of(PythonTool tool) {
  return environment_of(tool) / "installed.txt";
}

ToolInfo describe_tool(PythonTool tool) {
  ToolInfo info{.name = name_of(tool), .version = version_in(requirements_of(tool))};
  std::error_code unreadable;
  // The environment's Python is a link, which breaks if the Python that made it is removed.
  if (!std::filesystem::exists(receipt_of(tool), unreadable) ||
      !std::filesystem::exists(environment_of(tool) / "bin/python", unreadable))
    return info;
  const std::string installed = read_file(receipt_of(tool));
  info.state = installed == requirements_of(tool) ? ToolState::installed : ToolState::outdated;
  info.version = version_in(installed);
  return info;
}

std::vector<ToolInfo> list_tools() {
  std::vector<ToolInfo> tools;
  for (const PythonTool tool : every<PythonTool>()) {
    tools.push_back(describe_tool(tool));
  }
  return tools;
}

std::optional<std::filesystem::path> programs_of(PythonTool tool) {
  if (describe_tool(tool).state != ToolState::installed) return std::nullopt;
  return environment_of(tool) / "bin";
}

void require_installed(const ToolInfo& tool) {
  if (tool.state == ToolState::installed) return;
  throw Error(ErrorCode::tool_missing,
              "This needs the tool {0}, which is {1} on the daemon's machine. There, and as the daemon's "
              "account, run: aneprof tools install {0}",
              tool.name, tool.state == ToolState::outdated ? "outdated" : "not installed");
}

std::filesystem::path require_python_of(PythonTool tool) {
  require_installed(describe_tool(tool));
  return environment_of(tool) / "bin/python";
}

}  // namespace aneprof
