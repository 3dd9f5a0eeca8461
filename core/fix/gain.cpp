#include "core/fix/gain.hpp"

#include <fmt/ranges.h>

#include <cmath>

namespace aneprof {

Gain gain_between(const Candidate& before, const Candidate& after) {
  Gain gain{.points = after.ane_percent - before.ane_percent};
  for (const auto& [code, count] : before.faults) {
    const auto left = after.faults.find(code);
    const bool is_known = after.was_run || !before.faults_of_a_run.contains(code);
    if (is_known && (left == after.faults.end() || left->second < count)) gain.cured.push_back(code);
  }
  for (const auto& [code, count] : after.faults) {
    if (!before.faults.contains(code)) gain.caused.push_back(code);
  }
  return gain;
}

std::string gain_text(const Gain& gain, const Candidate& before, const Candidate& after) {
  std::vector<std::string> effects;
  if (!gain.cured.empty()) effects.push_back(fmt::format("cures {}", fmt::join(gain.cured, " and ")));
  // A model that will not load has no share to start from.
  if (before.check.ane_percent && std::abs(gain.points) >= 0.1)
    effects.push_back(fmt::format("takes the predicted share of the cost on the ANE from {:.1f}% to {:.1f}%",
                                  before.ane_percent, after.ane_percent));
  if (effects.empty()) return "It takes a little of the cost off the CPU.";
  return fmt::format("It {}.", fmt::join(effects, ", and "));
}

}  // namespace aneprof
