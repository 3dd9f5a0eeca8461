// Runs the statistics on lines of positive numbers, and prints one answer for each line.
//   pairs:   ratios, and the verdict
//   sequence: ratios, of which it takes as many as it needs, and the verdict and that number
//   groups:  as many base launches as candidate launches, and the verdict
//   shifts:  a series, and the index of each change, or the first and last index of a slow drift as 3-9

#include <fmt/ranges.h>

#include <iostream>
#include <iterator>
#include <ranges>
#include <sstream>
#include <string>
#include <vector>

#include "core/stats/level_shifts.hpp"
#include "core/stats/sequential_test.hpp"
#include "core/stats/verdicts.hpp"

namespace aneprof {
namespace {

std::string answer_for(std::string_view kind, std::span<const double> values) {
  if (kind == "shifts") {
    const std::vector<LevelShift> shifts = find_level_shifts(values);
    const auto text_of = [](const LevelShift& shift) {
      return shift.last_index ? fmt::format("{}-{}", shift.index, *shift.last_index)
                              : fmt::to_string(shift.index);
    };
    return fmt::to_string(fmt::join(std::views::transform(shifts, text_of), " "));
  }
  if (kind == "sequence") {
    int taken = 0;
    const Sampler sample = [&](int pairs) {
      taken = pairs;
      return std::vector<MetricEvidence>{
          {.base = 1, .candidate = 1, .estimate = RatioEstimate::of_pairs(values.first(pairs))}};
    };
    const auto evidence =
        measure_until_clear(sample, {}, 1, [&](int pairs) { return pairs <= std::ssize(values); });
    return fmt::format("{} {}", name_of(judge_evidence(evidence, {}).front().verdict), taken);
  }
  const std::size_t half = values.size() / 2;
  const MetricEvidence evidence{
      .base = 1,
      .candidate = 1,
      .estimate = kind == "pairs" ? RatioEstimate::of_pairs(values)
                                  : RatioEstimate::of_groups(values.first(half), values.subspan(half))};
  const Comparison comparison = judge_evidence({evidence}, {}).front();
  return fmt::format("{} {}", name_of(comparison.verdict),
                     fmt::join(comparison.ci95.value_or(std::vector<double>()), " "));
}

}  // namespace
}  // namespace aneprof

int main(int argc, char** argv) try {
  for (std::string line; argc == 2 && std::getline(std::cin, line);) {
    std::istringstream numbers(line);
    const std::vector<double> values(std::istream_iterator<double>(numbers), {});
    std::cout << aneprof::answer_for(argv[1], values) << '\n';
  }
} catch (const std::exception& exception) {
  std::cerr << exception.what() << '\n';
  return 1;
}
