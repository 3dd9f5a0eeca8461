#include "core/engines/coreml/compute_plan.hpp"
#include "core/engines/coreml/conventions.hpp"
#include "core/engines/coreml/loaded_model.hpp"
#include "core/engines/coreml/private_analytics.hpp"
#include "core/engines/engine.hpp"
#include "core/engines/objc/block.hpp"
#include "core/engines/objc/foundation.hpp"
#include "core/model/coreml/package.hpp"
#include "core/system/files.hpp"
#include "core/system/stopwatch.hpp"

namespace aneprof {
namespace {

using namespace objc;

// Metal caches shaders by their content, so a model that has run on this Mac before would never load cold. An
// app has a cache of its own, and so does each staged model here. WebKit uses the same private function.
void use_own_shader_cache(const LaunchRequest& request) try {
  const AutoreleasePool pool;
  const std::filesystem::path folder = std::filesystem::path(request.cache_directory) / "metal";
  std::filesystem::create_directories(folder);
  find_function<void(Id)>("Metal", "MTLSetShaderCachePath")(make_string(folder));
} catch (const Error&) {
  // A system without that function keeps its shared cache, which only lowers the GPU's cold figure.
  return;
}

class CoreMlEngine : public Engine {
 public:
  // Loads the framework up front, so that its cost is not counted in a model's load time.
  CoreMlEngine() { require_class(sel::load_model.class_name()); }

  EngineInfo info() const override {
    EngineInfo info = coreml::describe_engine(coreml::available_devices());
    info.test_double = is_test_double();
    return info;
  }

  bool has_defaults_for_optional_inputs() const override { return true; }

  double compile(const LaunchRequest& request, const std::filesystem::path& destination) override {
    const AutoreleasePool pool;
    if (request.model.format == ModelFormat::mlpackage) restore_empty_folders(request.model_path);
    const Object source = make_file_url(request.model_path);
    const Stopwatch compiling;
    double milliseconds = 0;
    Handler<Id, Id> done([&](Id compiled, Id error) {
      milliseconds = compiling.milliseconds();
      const AutoreleasePool own_pool;
      if (compiled == nullptr)
        coreml::throw_refusal(ErrorCode::compile_failed, "compile the model", error_text(error));
      // Move the result inside the handler, because the temporary folder may not outlive the handler.
      move_tree(to_path(compiled), destination);
    });
    send(sel::compile_model, source, done.block());
    done.wait();
    return milliseconds;
  }

  void prepare_timed_load(const LaunchRequest& request) override { use_own_shader_cache(request); }

  std::unique_ptr<LoadedModel> load(const LaunchRequest& request) override {
    return coreml::load_for_prediction(request);
  }

  Plan plan(const LaunchRequest& request, const std::function<InputValues()>& /*inputs*/) override {
    return {.operations = coreml::read_compute_plan(request)};
  }

  std::vector<OperationResult> details(const LaunchRequest& request) override {
    return coreml::read_private_analytics(request);
  }

 private:
  // This pool collects the objects that are autoreleased when a model is destroyed.
  AutoreleasePool pool_;
};

}  // namespace

EngineKind coreml_engine() {
  return {.name = std::string(coreml_engine_name),
          .formats = {ModelFormat::mlpackage, ModelFormat::mlmodel, ModelFormat::mlmodelc},
          .options = {"reshape_frequency", "specialization_strategy", "low_precision_gpu_accumulation"},
          .start = []() -> std::unique_ptr<Engine> { return std::make_unique<CoreMlEngine>(); }};
}

}  // namespace aneprof
