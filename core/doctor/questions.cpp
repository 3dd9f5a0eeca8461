#include "core/doctor/questions.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/report/parts/quantities.hpp"

namespace aneprof {
namespace {

using Answer = std::optional<std::string>;

Answer new_path_is_cold(const Evidence& evidence) {
  std::vector<std::string> settings;
  for (const Measurement& again : evidence.repeated) {
    const Measurement* first = evidence.measured(again.compute_units);
    if (first == nullptr || !again.cold_compile_ms) continue;
    settings.push_back(fmt::format("{}: {} at first, {} at another new path, {} warm",
                                   name_of(again.compute_units), milliseconds_text(first->cold_compile_ms),
                                   milliseconds_text(again.cold_compile_ms),
                                   milliseconds_text(first->warm_compile_ms)));
  }
  if (settings.empty()) return std::nullopt;
  return fmt::format("{}. The first is a first-ever load only in this Mac's first doctor job.",
                     fmt::join(settings, "; "));
}

Answer devices_without_a_login(const Evidence& evidence) {
  if (evidence.first.machine.service != "launch_daemon" || evidence.state().console_login.value_or(true))
    return std::nullopt;
  const auto share = [&](ComputeUnits units, double DeviceShares::* device) {
    const Measurement* measurement = evidence.measured(units);
    return measurement != nullptr && measurement->placement
               ? percent_text(measurement->placement->by_count.*device)
               : "none";
  };
  return fmt::format(
      "Of the ops, {} are planned on the Neural Engine and {} on the GPU, when each is allowed.",
      share(ComputeUnits::cpu_and_neural_engine, &DeviceShares::ane),
      share(ComputeUnits::cpu_and_gpu, &DeviceShares::gpu));
}

Answer private_api_answers(const Evidence& evidence) {
  for (const Measurement& measurement : evidence.first.measurements) {
    if (const std::int64_t rows = count_detailed_ops(measurement); rows > 0) {
      const auto added = std::ranges::count_if(measurement.operations.value(),
                                               [](const auto& one) { return one.internal.has_value(); });
      return fmt::format("Yes, with {} rows, of which {} match no op of the plan.", rows, added);
    }
    if (has_warning(measurement, WarningCode::details_unavailable)) return "No.";
  }
  return std::nullopt;
}

Answer compile_writes_metadata(const Evidence& evidence) {
  if (!evidence.first.compiled_model) return std::nullopt;
  return evidence.first.compiled_model->has_metadata ? "Yes." : "No.";
}

Answer system_cache_growth(const Evidence& evidence) {
  const auto was_cold = [](const Measurement& measurement) {
    return measurement.cold_compile_ms.has_value();
  };
  const auto loads = std::ranges::count_if(evidence.first.measurements, was_cold) +
                     std::ranges::count_if(evidence.repeated, was_cold);
  if (loads == 0) return std::nullopt;
  return fmt::format(
      "Free disk changed by {:+} bytes over {} cold loads, after aneprof's own clean-up. Other programs' "
      "files count too.",
      evidence.free_disk_bytes - evidence.free_disk_bytes_before, loads);
}

// Stands in for the questions whose conditions the built-in model cannot provoke.
Answer not_probed(const Evidence& /*evidence*/) {
  return std::nullopt;
}

constexpr auto questions = std::to_array<std::pair<const char*, Answer (*)(const Evidence&)>>({
    {"Does a copy at a new path load as slowly as a first-ever load?", new_path_is_cold},
    {"Do the Neural Engine and the GPU work from a LaunchDaemon with nobody logged in?",
     devices_without_a_login},
    {"Does the private analytics API answer on this macOS?", private_api_answers},
    {"What do nested blocks and non-default functions look like in those analytics?", not_probed},
    {"Does a plan report the Neural Engine after a silent compile failure?", not_probed},
    {"Does compiling at run time write metadata.json?", compile_writes_metadata},
    {"How fast does the system's Neural Engine cache grow under cold loads?", system_cache_growth},
});

}  // namespace

std::vector<OpenQuestion> answer_open_questions(const Evidence& evidence) {
  std::vector<OpenQuestion> answered;
  answered.reserve(questions.size());
  for (const auto& [question, answer] : questions) {
    answered.push_back(
        {.question = question, .answer = evidence.coreml() != nullptr ? answer(evidence) : std::nullopt});
  }
  return answered;
}

}  // namespace aneprof
