#pragma once

#include <filesystem>
#include <functional>

#include "core/system/files.hpp"
#include "server/engines/coreml/coreml_storage.hpp"
#include "server/engines/host/engine_host.hpp"
#include "server/models/workspace.hpp"

namespace aneprof {

// Gives each setting of one job a compiled model to load, compiling at most once. Core ML's caches are keyed
// by path, so a cold load gets a copy at a new path. Otherwise a model keeps one path from job to job.
class CoreMlStaging final : public ModelStaging {
 public:
  CoreMlStaging(const ModelDescription& model, bool is_cold, const Workspace& workspace,
                const CoreMlStorage& storage)
      : ModelStaging(model, workspace), is_cold_(is_cold), storage_(storage), folder_(workspace.scratch) {}

  // If the compile fails, every later setting throws the same error.
  std::filesystem::path place(const std::filesystem::path& own_folder, const Compile& compile,
                              Measurement& measurement) override;
  ColdMethod cold_method() const override;
  Omittable<CompiledModel> compiled() const override { return compiled_; }
  void end_setting() override;
  void end_job(const std::vector<Measurement>& measurements) override;

 private:
  std::filesystem::path find_or_make(const Compile& compile);
  std::filesystem::path make(const Compile& compile);

  bool is_cold_;
  const CoreMlStorage& storage_;
  TemporaryDirectory folder_;
  std::optional<std::filesystem::path> ready_;
  std::exception_ptr fault_;
  std::optional<double> compile_ms_;
  Omittable<CompiledModel> compiled_;
  // These entries were in Core ML's cache before the current setting's first load.
  std::set<std::string> cached_before_;
};

}  // namespace aneprof
