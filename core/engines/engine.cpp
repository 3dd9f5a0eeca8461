#include "core/engines/engine.hpp"

#include <array>

#include "core/engines/coreml/coreml_engine.hpp"
#include "core/engines/onnxruntime/onnxruntime_engine.hpp"

namespace aneprof {
namespace {

struct KnownEngine {
  std::string_view name;
  std::unique_ptr<Engine> (*start)();
};

// In order of preference.
constexpr std::array known_engines = {
    KnownEngine{.name = coreml_engine_name, .start = start_coreml},
    KnownEngine{.name = onnxruntime_engine_name, .start = start_onnxruntime}};

}  // namespace

double Engine::compile(const LaunchRequest& request, const std::filesystem::path& /*destination*/) {
  throw Error(ErrorCode::internal, "The {} engine has no compile step.", request.engine);
}

std::vector<OperationResult> Engine::details(const LaunchRequest& request) {
  throw Error(ErrorCode::internal, "The {} engine has no details.", request.engine);
}

std::unique_ptr<Engine> start_engine(const std::string& name) {
  for (const KnownEngine& engine : known_engines) {
    if (engine.name == name) return engine.start();
  }
  throw Error(ErrorCode::engine_unavailable, "There is no engine called {:?}.", name);
}

std::vector<EngineInfo> probe_engines() {
  std::vector<EngineInfo> engines;
  for (const KnownEngine& engine : known_engines) {
    try {
      engines.push_back(engine.start()->info());
    } catch (const Error& error) {
      engines.push_back({.name = std::string(engine.name), .reason = error.what()});
    }
  }
  return engines;
}

}  // namespace aneprof
