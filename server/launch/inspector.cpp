#include "server/launch/inspector.hpp"

#include <boost/scope/scope_exit.hpp>

namespace aneprof {
namespace {

std::function<void()>& check_of_this_thread() {
  thread_local std::function<void()> check;
  return check;
}

}  // namespace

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

LaunchResult Inspector::diff(LaunchRequest request) {
  request.kind = LaunchKind::diff;
  return launch(request);
}

LaunchResult Inspector::launch(const LaunchRequest& request) {
  constexpr std::chrono::milliseconds check_interval(50);
  const std::function<void()>& check = check_of_this_thread();
  while (!places_.try_acquire_for(check_interval)) {
    if (check) check();
  }
  const boost::scope::scope_exit leave([this] { places_.release(); });
  // A worker cannot pause part-way for a timed loop, so it gives way before it starts.
  const std::shared_ptr<void> occupation = right_of_way_.occupy();
  return launcher_.launch(request, {.timeout_s = timeout_s_, .check_still_wanted = check});
}

Inspector::Interest::Interest(std::function<void()> check_still_wanted) {
  check_of_this_thread() = std::move(check_still_wanted);
}

Inspector::Interest::~Interest() {
  check_of_this_thread() = nullptr;
}

}  // namespace aneprof
