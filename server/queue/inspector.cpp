#include "server/queue/inspector.hpp"

#include <boost/scope/scope_exit.hpp>

namespace aneprof {

LaunchResult Inspector::probe() {
  return launch({.kind = LaunchKind::probe});
}

ModelDescription Inspector::describe(const std::filesystem::path& model, ModelFormat format) {
  return launch({.kind = LaunchKind::inspect, .model_path = model, .model = {.format = format}})
      .model.value();
}

void Inspector::check_inputs(LaunchRequest request) {
  request.kind = LaunchKind::check_inputs;
  launch(request);
}

Fallback Inspector::analyse_fallback(LaunchRequest request) {
  request.kind = LaunchKind::fallback;
  return launch(request).fallback.value();
}

LaunchResult Inspector::launch(const LaunchRequest& request) {
  places_.acquire();
  const boost::scope::scope_exit leave([this] { places_.release(); });
  return launcher_.launch(request, {.timeout_s = timeout_s_});
}

}  // namespace aneprof
