#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace aneprof {

// Returns the wait that a Prefer header asks for (RFC 7240), if any. Other preferences are ignored, as the
// RFC says.
std::optional<std::chrono::seconds> preferred_wait(std::string_view header);

}  // namespace aneprof
