#include "core/engines/coreai/description.hpp"
#include "core/engines/coreai/runner_process.hpp"
#include "core/engines/coreai/running_function.hpp"
#include "core/engines/engine.hpp"
#include "core/tools/python_tools.hpp"

namespace aneprof {
namespace {

// These are the names that users have seen coreai-build accept. They do not follow the phones' numbers.
std::string architecture_of(Chip chip) {
  if (chip == Chip::a18) return "h17p";
  if (chip == Chip::a19) return "h18p";
  if (chip == Chip::m4) return "h16g";
  if (chip == Chip::m5) return "h17g";
  throw Error(ErrorCode::unsupported_model,
              "aneprof knows coreai-build's names only for a18, a19, m4 and m5, and not for {}.",
              name_of(chip));
}

class CoreAiEngine : public Engine {
 public:
  CoreAiEngine() {
    if (programs_of(PythonTool::coreai)) return;
    throw Error(ErrorCode::engine_unavailable,
                "Apple's coreai-core is not installed. On the daemon's machine, run `aneprof tools install "
                "coreai`.");
  }

  EngineInfo info() const override {
    const nlohmann::json facts =
        CoreAiRunner(std::filesystem::temp_directory_path())
            .call("info", nlohmann::json::object(), ErrorCode::engine_unavailable, "Core AI did not start. ");
    EngineInfo info{.version = facts.at("version").get<std::string>(),
                    .test_double = facts.at("test_double"),
                    .devices = {Device::cpu, Device::gpu, Device::ane},
                    .compute_units = {core_ml_compute_units.begin(), core_ml_compute_units.end()}};
    if (facts.at("uses_the_system").get<bool>()) return info;
    info.devices = {Device::cpu};
    info.compute_units = {ComputeUnits::cpu_only};
    info.withheld_formats.emplace()[name_of(ModelFormat::aimodelc)] =
        "A compiled model runs only on macOS 27 or later, on the chip that it was compiled for.";
    info.acceleration = Acceleration{.formats = {ModelFormat::aimodel},
                                     .reason = "Its other settings need macOS 27 or later."};
    info.note =
        "It was Apple's CPU runtime for systems before macOS 27, which is not the one that an app gets.";
    return info;
  }

  std::unique_ptr<LoadedModel> load(const LaunchRequest& request) override {
    return coreai::load_function(request);
  }

  Plan plan(const LaunchRequest& request, const std::function<InputValues()>& make_inputs) override {
    return coreai::plan_function(request, make_inputs());
  }

  CrossCompilation cross_compile(const LaunchRequest& request) override {
    const Chip chip = request.job.chip.value();
    const std::string architecture = architecture_of(chip);
    const nlohmann::json found = CoreAiRunner(request.cache_directory)
                                     .call("compile_for_chip",
                                           {{"path", request.model_path},
                                            {"platform", is_phone_chip(chip) ? "iOS" : "macOS"},
                                            {"architecture", architecture}},
                                           ErrorCode::compile_failed, "");
    return {.architecture = architecture,
            .ane_regions = found.at("ane_regions"),
            .refusals = found.at("refusals")};
  }

  std::filesystem::path write_trial_model(const std::filesystem::path& folder) const override {
    std::filesystem::path path = folder / "trial.aimodel";
    CoreAiRunner(folder).call("write_trial_model", {{"path", path}}, ErrorCode::compile_failed,
                              "Core AI could not write a model. ");
    return path;
  }
};

}  // namespace

EngineKind coreai_engine() {
  return {.name = std::string(core_ai_runtime.engine),
          .formats = {ModelFormat::aimodel, ModelFormat::aimodelc},
          .start = []() -> std::unique_ptr<Engine> { return std::make_unique<CoreAiEngine>(); },
          .describe = coreai::describe};
}

}  // namespace aneprof
