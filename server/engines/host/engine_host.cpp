#include "server/engines/host/engine_host.hpp"

namespace aneprof {

std::filesystem::path ModelStaging::place(const std::filesystem::path& own_folder, const Compile& /*compile*/,
                                          Measurement& measurement) {
  measurement.unmeasured["package_compile_ms"] = "Only Core ML compiles a package before it loads it.";
  return workspace_.models.lay_out(model_, own_folder);
}

double EngineHost::default_warmup_s(const EngineInfo& engine) const {
  return std::ranges::count(engine.devices, Device::ane) > 0 ? neural_engine_warmup_s : 0.2;
}

std::unique_ptr<ModelStaging> EngineHost::stage(const ModelDescription& model, bool /*is_cold*/,
                                                const Workspace& workspace) const {
  return std::make_unique<ModelStaging>(model, workspace);
}

}  // namespace aneprof
