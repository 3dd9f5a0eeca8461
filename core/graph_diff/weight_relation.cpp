#include "core/graph_diff/weight_relation.hpp"

#include <bit>
#include <bitset>
#include <cmath>
#include <memory>

namespace aneprof {
namespace {

// Quantizing, palettizing and pruning never put a smaller value above a larger one of the same block, however
// much they destroy. Training does. So this looks at each step from a value to its neighbour, and returns the
// share that goes up in one weight and down in the other.
double share_of_reversed_steps(std::span<const float> before, std::span<const float> after) {
  std::int64_t steps = 0;
  std::int64_t reversed = 0;
  for (std::size_t index = 1; index < before.size(); ++index) {
    if (before[index] == before[index - 1] || after[index] == after[index - 1]) continue;
    ++steps;
    reversed += (before[index] > before[index - 1]) != (after[index] > after[index - 1]) ? 1 : 0;
  }
  return steps == 0 ? 0 : static_cast<double>(reversed) / static_cast<double>(steps);
}

// Returns how many values of float16's precision occur, with each zero counted on its own.
std::pair<std::size_t, std::size_t> count_levels_and_zeros(std::span<const float> values) {
  constexpr unsigned dropped_bits = 13;
  const auto levels = std::make_unique<std::bitset<std::size_t{1} << (32 - dropped_bits)>>();
  for (const float value : values) {
    levels->set(std::bit_cast<std::uint32_t>(value) >> dropped_bits);
  }
  return {levels->count(), std::ranges::count(values, 0.0F)};
}

bool keeps_its_order(std::span<const float> before, std::span<const float> after) {
  constexpr double most_reversals = 0.005;
  return share_of_reversed_steps(before, after) <= most_reversals;
}

// A weight may be pruned or quantized, and yet be stored in full.
bool looks_compressed_and_expanded(std::span<const float> before, std::span<const float> after) {
  const auto is_pruned_from = [](std::span<const float> whole, std::span<const float> pruned) {
    return std::ranges::equal(whole, pruned, [](float old, float value) {
      return value == 0 || rounded_to_half(value) == rounded_to_half(old);
    });
  };
  if (is_pruned_from(before, after)) return true;
  if (!keeps_its_order(before, after)) return false;
  const auto [old_levels, old_zeros] = count_levels_and_zeros(before);
  const auto [levels, zeros] = count_levels_and_zeros(after);
  const auto [fewer_zeros, more_zeros] = std::minmax(old_zeros, zeros);
  return 2 * std::min(levels, old_levels) <= std::max(levels, old_levels) ||
         20 * (more_zeros - fewer_zeros) >= before.size();
}

}  // namespace

std::uint64_t fingerprint_of(std::span<const float> values) {
  std::uint64_t sum = 0;
  for (const float value : values) {
    const float rounded = rounded_to_half(value);
    if (rounded == 0) continue;
    // These steps, from SplitMix64, spread the bits, so that different values do not add up alike.
    std::uint64_t bits = std::bit_cast<std::uint32_t>(rounded) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    sum += bits ^ (bits >> 31U);
  }
  return sum;
}

WeightRelation relate_weights(const OpWeight& base, std::span<const float> before, const OpWeight& candidate,
                              std::span<const float> after) {
  // Rounding to float16 leaves about 70 dB.
  constexpr double least_snr_of_rounding = 60;
  // Training that moves a weight further than this reverses more steps than keeps_its_order() allows.
  constexpr double most_snr_without_reversals = 25;
  // Unrelated values reverse half of the steps. Methods that correct for earlier errors, and palettes of
  // vectors, reverse some, so a change of storage gets the benefit of more doubt.
  constexpr double most_reversals_if_stored_alike = 0.05;
  constexpr double most_reversals_if_stored_otherwise = 0.3;

  double signal = 0;
  double noise = 0;
  for (std::size_t index = 0; index < before.size(); ++index) {
    if (before[index] == after[index] && std::isinf(before[index])) continue;
    signal += double{before[index]} * before[index];
    noise += std::pow(double{after[index]} - before[index], 2);
  }
  if (noise == 0) return {.change = WeightChange::same};
  WeightRelation relation;
  if (const double snr_db = 10 * std::log10(signal / noise);
      base.is_scaled && candidate.is_scaled && std::isfinite(snr_db))
    relation.snr_db = snr_db;

  if (base.is_compressed || candidate.is_compressed) {
    const double most =
        base.layout == candidate.layout ? most_reversals_if_stored_alike : most_reversals_if_stored_otherwise;
    if (share_of_reversed_steps(before, after) <= most) relation.change = WeightChange::recompressed;
  } else if (relation.snr_db >= least_snr_of_rounding) {
    return {.change = WeightChange::same};
  } else if (looks_compressed_and_expanded(before, after)) {
    relation.change = WeightChange::recompressed;
  } else if (relation.snr_db < most_snr_without_reversals && keeps_its_order(before, after)) {
    relation.change = WeightChange::unknown;
  }
  return relation;
}

}  // namespace aneprof
