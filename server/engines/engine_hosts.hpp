#pragma once

#include <filesystem>
#include <memory>

#include "core/protocol/launch.hpp"
#include "server/engines/host/engine_host.hpp"

namespace aneprof {

// Holds what the engine hosts need to know of the daemon and its machine.
struct HostSettings {
  std::filesystem::path compiled_models;
  std::string lock_file;
  // This is null on a machine without Core ML.
  std::optional<CoreMlFolders> coreml_folders;
};

// Looks up an engine's host by the engine's name.
class EngineHosts {
 public:
  explicit EngineHosts(const HostSettings& settings);

  const EngineHost& of(const std::string& engine) const;
  std::vector<std::string> outside_folders() const;
  void sweep() const;

 private:
  EngineHost plain_;
  std::map<std::string, std::unique_ptr<const EngineHost>> special_;
};

}  // namespace aneprof
