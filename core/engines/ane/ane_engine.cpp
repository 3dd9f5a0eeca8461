#include "core/engines/ane/loaded_kernels.hpp"
#include "core/engines/engine.hpp"
#include "core/engines/objc/message.hpp"
#include "core/model/coreml/coreml_model.hpp"
#include "core/model/graph/npy.hpp"
#include "core/system/files.hpp"

namespace aneprof {
namespace {

// The trial's inputs are out of alphabetical order, its rows need padding, and its weights are built from
// .npy files.
constexpr const char* trial_program = R"(program(1.3)
[buildInfo = dict<string, string>({{"coremlc-component-MIL", "3510.2.1"}, {"coremlc-version", "3505.4.1"}})]
{
    func main<ios18>(tensor<fp16, [1, 64, 1, 48]> b, tensor<fp16, [1, 64, 1, 48]> a) {
        tensor<fp16, [1, 64, 1, 48]> ones = const()[name = string("ones"), val = tensor<fp16, [1, 64, 1, 48]>(BLOBFILE(path = string("@model_path/ones.npy"), offset = uint64(64)))];
        tensor<fp16, [1, 64, 1, 48]> zeros = const()[name = string("zeros"), val = tensor<fp16, [1, 64, 1, 48]>(BLOBFILE(path = string("@model_path/zeros.npy"), offset = uint64(64)))];
        tensor<fp16, [1, 64, 1, 48]> difference = sub(x = b, y = a)[name = string("difference")];
        tensor<fp16, [1, 64, 1, 48]> scaled = mul(x = difference, y = ones)[name = string("scaled")];
        tensor<fp16, [1, 64, 1, 48]> y = add(x = scaled, y = zeros)[name = string("y")];
    } -> (y);
}
)";

class AneEngine : public Engine {
 public:
  AneEngine() {
    using namespace objc;
    open_framework("AppleNeuralEngine");
    for (const char* name : {sel::describe_program.class_name(), sel::load_program.class_name(),
                             sel::wrap_surface.class_name(), sel::make_request.class_name()}) {
      if (find_class(name) != nullptr) continue;
      throw Error(ErrorCode::engine_unavailable,
                  "This macOS has no {}. The private API is known on 15 and 26.", name);
    }
  }

  EngineInfo info() const override {
    return {.test_double = objc::is_test_double(),
            .devices = {Device::ane},
            .compute_units = {ComputeUnits::neural_engine}};
  }

  std::unique_ptr<LoadedModel> load(const LaunchRequest& request) override {
    return ane::load_kernels(request);
  }

  // Reports every op on the Neural Engine, because a loaded program has no other device to fall back to.
  Plan plan(const LaunchRequest& request, const std::function<InputValues()>& /*inputs*/) override {
    std::vector<OperationResult> operations;
    const auto list = [&](const CoreMlModel& stage, const std::string& stage_name) {
      for_each_operation(function_of(stage, std::nullopt).body, [&](const Operation& operation) {
        if (operation.is_constant()) return;
        operations.push_back({.name = operation.name(), .type = operation.type, .device = Device::ane});
        if (!stage_name.empty()) operations.back().stage = stage_name;
      });
    };
    for_each_stage(read_coreml_model(request.model_path, request.model.format), list);
    return {.operations = std::move(operations)};
  }

  std::filesystem::path write_trial_model(const std::filesystem::path& folder) const override {
    write_file(folder / "ones.npy", to_npy(Tensor::generate(DataType::float32, {64, 48}, [] { return 1; })));
    write_file(folder / "zeros.npy", to_npy(Tensor::generate(DataType::float32, {64, 48}, [] { return 0; })));
    write_file(folder / "trial.mil", trial_program);
    return folder / "trial.mil";
  }

 private:
  // This pool collects the objects that are autoreleased when a program is destroyed.
  objc::AutoreleasePool pool_;
};

std::unique_ptr<Engine> start_ane() {
  if (!objc::has_frameworks())
    throw Error(ErrorCode::engine_unavailable, "The Neural Engine exists only on a Mac with Apple silicon.");
  return std::make_unique<AneEngine>();
}

}  // namespace

EngineKind ane_engine() {
  return {.name = "ane",
          .formats = {ModelFormat::mil, ModelFormat::chain, ModelFormat::mlmodelc},
          .options = {"realtime", "dynamic_weights", "transpose"},
          .caution = "it uses a private API of macOS",
          .start = start_ane};
}

}  // namespace aneprof
