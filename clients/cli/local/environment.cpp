#include "clients/cli/local/environment.hpp"

#include <cstdlib>

namespace aneprof {

std::optional<std::string> environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

}  // namespace aneprof
