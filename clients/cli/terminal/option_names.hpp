#pragma once

#include <set>
#include <string>
#include <string_view>

namespace aneprof {

// Records the long flags that the running command takes, without their dashes.
void set_command_flags(std::set<std::string> flags);

// The daemon cannot know which client will show a message, so it names an option in both ways, as in
// "`shapes` (--shape)". This keeps the flag if the running command takes it, and otherwise the field, which
// is also a suite's key and an MCP tool's argument.
std::string with_one_name_per_option(std::string_view text);

}  // namespace aneprof
