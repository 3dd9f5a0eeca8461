#pragma once

#include <filesystem>
#include <string>

#include "clients/cli/client/daemon_client.hpp"
#include "core/documents/fix.hpp"

namespace aneprof {

// Says where a fix is written. A part that was cut off goes beside it, as NAME-before or NAME-after.
class FixedOutput {
 public:
  // Throws, before any work is done, if the path cannot take the model, or if writing it would touch the
  // original.
  FixedOutput(const std::string& path, const std::string& original, bool may_replace);

  // Each package appears whole or not at all. Returns sentences on what was written.
  std::string write(DaemonClient& daemon, const Fix& fix) const;

 private:
  std::filesystem::path path_of(PartRole role) const;
  void require_writable(const std::filesystem::path& path) const;

  std::filesystem::path path_;
  std::filesystem::path original_;
  bool may_replace_;
};

}  // namespace aneprof
