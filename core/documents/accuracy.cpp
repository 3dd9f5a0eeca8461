#include "core/documents/accuracy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace aneprof {
namespace {

double rank_of(const OutputAccuracy& output) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return output.exact ? infinity : output.snr_db.value_or(-infinity);
}

}  // namespace

bool reaches(const OutputAccuracy& output, double least_snr_db) {
  // Labels and indices have no meaningful error, and the choice between near ties may flip.
  constexpr double least_equal_percent = 90;
  const bool mostly_equal = least_snr_db <= usual_least_snr_db && output.equal_percent >= least_equal_percent;
  return was_compared(output) && (rank_of(output) >= least_snr_db || mostly_equal);
}

const OutputAccuracy* worst_output(const std::vector<OutputAccuracy>& outputs) {
  const auto order = [](const OutputAccuracy& one) {
    return std::pair(reaches(one, usual_least_snr_db), rank_of(one));
  };
  const OutputAccuracy* worst = nullptr;
  for (const OutputAccuracy& output : outputs) {
    if (was_compared(output) && (worst == nullptr || order(output) < order(*worst))) worst = &output;
  }
  return worst;
}

std::optional<std::string> gap_in(const std::vector<OutputAccuracy>& outputs) {
  for (const OutputAccuracy& output : outputs) {
    if (output.not_comparable)
      return fmt::format("Output {:?} is not comparable. {}", output.name, *output.not_comparable);
  }
  if (worst_output(outputs) != nullptr) return std::nullopt;
  return "The outputs are not comparable. None that is made of numbers has a counterpart.";
}

std::string figures_text(const OutputAccuracy& output) {
  if (output.new_non_finite_count)
    return fmt::format("{:?} has {} values that are NaN or infinite", output.name,
                       fmt::group_digits(*output.new_non_finite_count));
  if (output.exact) return fmt::format("{:?} is identical", output.name);
  if (!output.snr_db) return fmt::format("{:?} differs beyond measure", output.name);
  std::string more;
  if (output.cosine) more += fmt::format("cosine {:.4f}, ", *output.cosine);
  if (output.top1_percent) more += fmt::format("top-1 agreement {:.0f}%, ", *output.top1_percent);
  if (output.equal_percent) more += fmt::format("{:.1f}% equal, ", *output.equal_percent);
  return fmt::format("{:?} is at {:.1f} dB{} ({}largest error {:.3g})", output.name, *output.snr_db,
                     output.worst_with_padding ? " with padded masks" : "", more,
                     output.max_abs_error.value_or(0));
}

}  // namespace aneprof
