#include "server/engines/engine_hosts.hpp"

#include "server/engines/coreml/coreml_host.hpp"

namespace aneprof {

// An engine that needs more than the plain host gets a folder beside this file, and a line here.
EngineHosts::EngineHosts(const HostSettings& settings) {
  special_.emplace(coreml_engine_name,
                   std::make_unique<CoreMlHost>(
                       CoreMlStorage(settings.compiled_models, settings.coreml_folders, settings.lock_file)));
}

const EngineHost& EngineHosts::of(const std::string& engine) const {
  const auto found = special_.find(engine);
  return found == special_.end() ? plain_ : *found->second;
}

std::vector<std::string> EngineHosts::outside_folders() const {
  std::vector<std::string> folders;
  for (const auto& [name, host] : special_) {
    std::ranges::move(host->outside_folders(), std::back_inserter(folders));
  }
  return folders;
}

void EngineHosts::sweep() const {
  for (const auto& [name, host] : special_) {
    host->sweep();
  }
}

}  // namespace aneprof
