#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/accuracy.hpp"
#include "core/documents/gate.hpp"
#include "core/documents/machine.hpp"
#include "core/documents/metric.hpp"
#include "core/documents/model.hpp"
#include "core/documents/model_diff.hpp"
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
  // These are set for a comparison at the upper bound of the inputs' ranges.
  Omittable<std::map<std::string, Shape>> shapes;
};

// Returns words such as "cpu_only", or "cpu_only at ids [1, 512]" for a measurement at the upper bound.
std::string setting_text(ComputeUnits units, const Omittable<std::map<std::string, Shape>>& shapes);

// A user who names other gates may not expect that predict time is then ungated, so reports point this out.
inline bool is_ungated_slowdown(const Comparison& one) {
  return one.metric == Metric::predict_ms && !one.gated && one.verdict == Verdict::regressed;
}

// Compares the candidate's outputs with the base's, on the same inputs.
struct OutputAgreement {
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  bool agree = false;
  int samples = 1;
  std::vector<OutputAccuracy> outputs;
  Omittable<std::map<std::string, Shape>> shapes;
  // This is set if a side could not be run on the samples.
  Omittable<std::string> error;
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
  // This is set if the files differ at most in what a new conversion changes.
  Omittable<bool> same_content;
  bool test_double = false;
  Omittable<ModelDiff> diff;
  std::map<std::string, std::int64_t> op_count_changes;
  std::vector<MovedOp> moved_ops;
  Omittable<std::vector<SlowerOp>> slower_ops;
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
