#include "core/values/version.hpp"

namespace aneprof {

std::string version() {
  return ANEPROF_VERSION;
}

std::optional<std::string> built_commit() {
  // NOLINTNEXTLINE(readability-redundant-string-init): it is empty only outside Git.
  const std::string_view commit = ANEPROF_COMMIT;
  return commit.empty() ? std::nullopt : std::optional<std::string>(commit);
}

std::string version_with_commit() {
  const std::optional<std::string> commit = built_commit();
  return commit ? version() + " (commit " + *commit + ')' : version();
}

}  // namespace aneprof
