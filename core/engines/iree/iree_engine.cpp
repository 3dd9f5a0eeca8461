#include "core/engines/engine.hpp"
#include "core/engines/iree/description.hpp"
#include "core/engines/iree/running_module.hpp"
#include "core/engines/iree/tools.hpp"
#include "core/system/files.hpp"

namespace aneprof {
namespace {

constexpr const char* trial_function =
    R"(func.func @main(%b: tensor<256xf32>, %a: tensor<256xf32>) -> tensor<256xf32> {
  %y = arith.subf %b, %a : tensor<256xf32>
  return %y : tensor<256xf32>
}
)";

class IreeEngine : public Engine {
 public:
  IreeEngine() {
    for (const iree::Tool& tool : {iree::compiler, iree::printer, iree::benchmarker, iree::runner}) {
      if (const auto lack = iree::lack_of(tool)) throw Error(ErrorCode::engine_unavailable, "{}", *lack);
    }
  }

  EngineInfo info() const override {
    EngineInfo info{.version = iree::version_of(iree::compiler),
                    .devices = {Device::cpu},
                    .compute_units = {ComputeUnits::cpu_only}};
    std::map<std::string, std::string> withheld;
    if (const auto lack = iree::lack_of(iree::onnx_importer)) withheld[name_of(ModelFormat::onnx)] = *lack;
    if (const auto lack = iree::lack_of(iree::tflite_importer))
      withheld[name_of(ModelFormat::tflite)] = *lack;
    if (!withheld.empty()) info.withheld_formats = withheld;
    return info;
  }

  std::unique_ptr<LoadedModel> load(const LaunchRequest& request) override {
    return iree::load_module(request);
  }

  // Returns no ops, because the compiler fuses them into dispatches that do not keep their names.
  Plan plan(const LaunchRequest& /*request*/, const std::function<InputValues()>& /*inputs*/) override {
    return {};
  }

  std::filesystem::path write_trial_model(const std::filesystem::path& folder) const override {
    write_file(folder / "trial.mlir", trial_function);
    return folder / "trial.mlir";
  }
};

}  // namespace

EngineKind iree_engine() {
  return {.name = "iree",
          .formats = {ModelFormat::mlir, ModelFormat::tflite, ModelFormat::onnx},
          .options = {"driver", "threads", "target_cpu"},
          .start = []() -> std::unique_ptr<Engine> { return std::make_unique<IreeEngine>(); },
          .describe = iree::describe};
}

}  // namespace aneprof
