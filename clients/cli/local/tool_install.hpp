#pragma once

#include <functional>
#include <string_view>

#include "core/documents/machine.hpp"

namespace aneprof {

using Notice = std::function<void(std::string_view)>;

// Both wait for any other command that works on the same tool, and return whether they changed anything.
bool install_tool(PythonTool tool, const Notice& tell);
bool remove_tool(PythonTool tool, const Notice& tell);

}  // namespace aneprof
