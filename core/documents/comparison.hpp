#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/machine.hpp"
#include "core/documents/metric.hpp"
#include "core/documents/model.hpp"
#include "core/documents/warning.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(Verdict, regressed, improved, unchanged, inconclusive)
BOOST_DEFINE_ENUM_CLASS(ComparisonMethod, interleaved, sequential, unpaired)

constexpr std::array worst_verdict_first = {Verdict::regressed, Verdict::inconclusive, Verdict::improved,
                                            Verdict::unchanged};

// A change counts only if it passes both.
struct Floor {
  Omittable<double> percent;
  // In the metric's own unit.
  Omittable<double> absolute;
};

// A second set of pairs, measured because the first showed a regression.
struct Confirmation {
  double ratio = 1;
  std::vector<double> ci95;
  bool confirmed = false;
};

// One metric with one setting.
struct Comparison {
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  Metric metric = Metric::predict_ms;
  double base = 0;
  double candidate = 0;
  std::optional<double> ratio;
  std::optional<std::vector<double>> ci95;
  Verdict verdict = Verdict::inconclusive;
  bool gated = false;
  double floor_percent = 0;
  std::optional<double> p_value;
  std::optional<double> detectable_percent;
  Omittable<Confirmation> confirmation;
};

struct MovedOp {
  std::string name;
  std::string type;
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  Device from = Device::cpu;
  Device to = Device::cpu;
};

struct ComparisonSummary {
  Verdict verdict = Verdict::inconclusive;
  ComparisonMethod method = ComparisonMethod::interleaved;
  ModelIdentity base;
  ModelIdentity candidate;
  bool same_model = false;
  bool test_double = false;
  std::map<std::string, std::int64_t> op_count_changes;
  std::vector<MovedOp> moved_ops;
  std::vector<std::string> warnings;
};

struct ComparisonReport {
  std::vector<Comparison> comparisons;
  ComparisonSummary comparison;
};

}  // namespace aneprof
