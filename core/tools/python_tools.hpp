#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/documents/machine.hpp"

namespace aneprof {

// Every pinned package has a wheel for each of these versions of Python.
constexpr const char* pythons_of_tools = ">=3.11,<3.14";

// Returns the files of core/tools/requirements, keyed by name. The first line of each is its main package.
std::map<std::string, std::string_view> tool_requirements();
std::string_view requirements_of(PythonTool tool);

// This depends on the home alone, so that a shell and a service find the same folder.
std::filesystem::path tools_directory();
std::filesystem::path environment_of(PythonTool tool);
// An install ends by moving its requirements to this file, so an environment without it is unfinished.
std::filesystem::path receipt_of(PythonTool tool);

ToolInfo describe_tool(PythonTool tool);
std::vector<ToolInfo> list_tools();

// Returns the tool's folder of programs, or nullopt unless it is installed.
std::optional<std::filesystem::path> programs_of(PythonTool tool);
// These two throw Error(tool_missing), which names the command that installs the tool.
void require_installed(const ToolInfo& tool);
std::filesystem::path require_python_of(PythonTool tool);

}  // namespace aneprof
