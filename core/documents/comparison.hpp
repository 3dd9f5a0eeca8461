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

// A floor is the smallest change that counts. A change must exceed both values.
struct Floor {
  Omittable<double> percent;
  // This value is in the metric's own unit.
  Omittable<double> absolute;
};

// Holds the result of a second set of pairs, which is measured when the first set shows a regression.
struct Confirmation {
  double ratio = 1;
  std::vector<double> ci95;
  bool confirmed = false;
};

// Compares one metric under one compute-unit setting.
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

// A user who names other gates may not expect that predict time is then ungated, so reports point this out.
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
  // The ratio is null where it would be plus or minus infinity, or cannot be computed.
  std::optional<double> snr_db;
  std::optional<double> max_abs_error;
  bool exact = false;
  std::int64_t nan_count = 0;
  std::int64_t infinity_count = 0;
};

// Compares one model's outputs on the candidate's engine with its outputs on the base's engine.
struct OutputAgreement {
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  bool agree = false;
  std::vector<OutputAccuracy> outputs;
};

// Compares the medians of the launches' 99th percentiles.
struct TailComparison {
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  double base_p99_ms = 0;
  double candidate_p99_ms = 0;
  double ratio = 1;
  std::vector<double> ci95;
};

// Describes in words how the base and the candidate differed, apart from their models.
struct SideSettings {
  std::string base;
  std::string candidate;
};

struct ComparisonSummary {
  Verdict verdict = Verdict::inconclusive;
  // This is null only in a stored result that has no gates. The store fills it in when it reads the result.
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
