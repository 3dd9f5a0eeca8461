#include "server/launch/launcher.hpp"

namespace aneprof {

std::string LaunchError::detail_with_stderr() const {
  constexpr std::size_t quoted_bytes = 1000;
  const std::string tail = failure_.stderr_tail.value_or("");
  if (tail.empty()) return failure_.detail;
  return fmt::format("{} Its stderr ends: {:?}", failure_.detail,
                     tail.substr(tail.size() - std::min(tail.size(), quoted_bytes)));
}

}  // namespace aneprof
