#include "core/measure/cooldown.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "core/measure/machine.hpp"
#include "core/system/stopwatch.hpp"

namespace aneprof {
namespace {

// The limit allows for a Mac's background work, which keeps one core of eight busy and slows no other core.
constexpr double most_busy_percent = 25;
// CPU ticks are sampled, because the load average would take a minute to show that the last job has ended.
// The first sample is short, because every measurement has to wait for it.
constexpr double first_look_s = 0.05;
constexpr double later_look_s = 0.5;

std::optional<double> busy_percent_over(double seconds) {
  const std::optional<CpuTicks> before = read_cpu_ticks();
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  const std::optional<CpuTicks> after = read_cpu_ticks();
  if (!before || !after) return std::nullopt;
  const auto busy = static_cast<double>(after->busy - before->busy);
  const auto idle = static_cast<double>(after->idle - before->idle);
  if (busy < 0 || idle < 0 || busy + idle == 0) return std::nullopt;
  return 100 * busy / (busy + idle);
}

}  // namespace

Cooldown wait_for_quiet(double timeout_s) {
  const Stopwatch waiting;
  Cooldown found;
  double look_s = first_look_s;
  do {
    found.cpu_busy_percent = busy_percent_over(look_s);
    found.thermal_state = read_machine_state().thermal_state;
    found.settled = found.cpu_busy_percent.value_or(0) <= most_busy_percent &&
                    found.thermal_state.value_or("nominal") == "nominal";
    found.waited_s = waiting.seconds();
    look_s = std::clamp(timeout_s - found.waited_s, first_look_s, later_look_s);
  } while (!found.settled && found.waited_s < timeout_s);
  return found;
}

}  // namespace aneprof
