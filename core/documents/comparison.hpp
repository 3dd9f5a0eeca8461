#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/gate.hpp"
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

// Whoever names other gates may not expect that to take predict time out of them, so reports point this out.
inline bool is_ungated_slowdown(const Comparison& one) {
  return one.metric == Metric::predict_ms && !one.gated && one.verdict == Verdict::regressed;
}

struct MovedOp {
  std::string name;
  std::string type;
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  Device from = Device::cpu;
  Device to = Device::cpu;
};

struct OutputAccuracy {
  std::string name;
  // Null where it would be infinite, either way.
  std::optional<double> snr_db;
  std::optional<double> max_abs_error;
  bool exact = false;
  std::int64_t nan_count = 0;
  std::int64_t infinity_count = 0;
};

// One model's outputs on the candidate's engine, against those on the base's.
struct OutputAgreement {
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  bool agree = false;
  std::vector<OutputAccuracy> outputs;
};

// The medians of the launches' 99th percentiles.
struct TailComparison {
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  double base_p99_ms = 0;
  double candidate_p99_ms = 0;
  double ratio = 1;
  std::vector<double> ci95;
};

// What set the sides apart besides their models, in words.
struct SideSettings {
  std::string base;
  std::string candidate;
};

struct ComparisonSummary {
  Verdict verdict = Verdict::inconclusive;
  // Empty only in a result that was stored before comparisons had gates, until it has been read.
  std::optional<bool> passed;
  std::vector<Gate> gates;
  ComparisonMethod method = ComparisonMethod::interleaved;
  ModelIdentity base;
  ModelIdentity candidate;
  bool same_model = false;
  bool test_double = false;
  std::map<std::string, std::int64_t> op_count_changes;
  std::vector<MovedOp> moved_ops;
  Omittable<SideSettings> ran_with;
  Omittable<std::vector<OutputAgreement>> agreement;
  Omittable<std::vector<TailComparison>> tails;
  std::vector<std::string> warnings;
};

struct ComparisonReport {
  std::vector<Comparison> comparisons;
  ComparisonSummary comparison;
};

}  // namespace aneprof
