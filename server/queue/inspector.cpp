#include "server/queue/inspector.hpp"

#include <boost/scope/scope_exit.hpp>

#include "core/system/stopwatch.hpp"

namespace aneprof {

LaunchResult Inspector::probe() {
  return launch({.kind = LaunchKind::probe, .allowed_engines = allowed_engines_});
}

ModelDescription Inspector::describe(const std::filesystem::path& model, ModelFormat format,
                                     const std::vector<ManifestFile>& files) {
  return launch({.kind = LaunchKind::inspect,
                 .model_path = model,
                 .model = {.format = format},
                 .model_files = files})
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
  right_of_way_.give_way();
  // A worker cannot wait part-way. One that is done this soon overlaps no more than a loop's warm-up.
  constexpr double harmless_s = 0.2;
  const auto note_if_long = [this, running = Stopwatch()] {
    if (running.seconds() > harmless_s) right_of_way_.note_disturbance();
  };
  return launcher_.launch(request, {.timeout_s = timeout_s_, .check_still_wanted = note_if_long});
}

}  // namespace aneprof
