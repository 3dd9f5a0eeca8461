#pragma once

#include "server/engines/coreml/coreml_storage.hpp"
#include "server/engines/host/engine_host.hpp"
#include "server/launch/launcher.hpp"
#include "server/models/workspace.hpp"

namespace aneprof {

class CoreMlHost final : public EngineHost {
 public:
  explicit CoreMlHost(CoreMlStorage storage) : storage_(std::move(storage)) {}

  double default_warmup_s(const EngineInfo& /*engine*/) const override { return neural_engine_warmup_s; }
  bool has_details() const override { return true; }
  bool uses_the_systems_compiler(ComputeUnits /*units*/) const override { return true; }

  std::unique_ptr<ModelStaging> stage(const ModelDescription& model, bool is_cold,
                                      const Workspace& workspace) const override;
  std::unique_ptr<CacheWatch> watch_cache() const override;

  std::vector<std::string> console_signs() const override;
  void note_exit(const WorkerExit& exit, ComputeUnits units, Measurement& measurement) const override;
  void weigh_doubts(Measurement& measurement) const override;

  std::vector<std::string> outside_folders() const override;
  void sweep() const override { storage_.sweep(); }

 private:
  CoreMlStorage storage_;
};

}  // namespace aneprof
