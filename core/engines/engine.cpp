#include "core/engines/engine.hpp"

namespace aneprof {

double Engine::compile(const LaunchRequest& request, const std::filesystem::path& /*destination*/) {
  throw Error(ErrorCode::internal, "The {} engine has no compile step.", request.engine);
}

std::vector<OperationResult> Engine::details(const LaunchRequest& request) {
  throw Error(ErrorCode::internal, "The {} engine has no details.", request.engine);
}

CrossCompilation Engine::cross_compile(const LaunchRequest& request) {
  throw Error(ErrorCode::unsupported_model, "The {} engine compiles only for the machine that it runs on.",
              request.engine);
}

std::filesystem::path Engine::write_trial_model(const std::filesystem::path& /*folder*/) const {
  throw Error(ErrorCode::internal, "This engine has no model of its own to try.");
}

}  // namespace aneprof
