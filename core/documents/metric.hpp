#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/values/enum_names.hpp"

namespace aneprof {

struct ImportRecord;
struct JobResult;
struct LaunchRecord;
struct Measurement;

BOOST_DEFINE_ENUM_CLASS(Metric, predict_ms, cold_compile_ms, warm_compile_ms, peak_memory_bytes, size_bytes,
                        ane_percent, predicted_ane_percent)
BOOST_DEFINE_ENUM_CLASS(Unit, ms, bytes, percent)

enum class Better : std::uint8_t { lower, higher };

struct MetricDefinition {
  const char* title;
  Unit unit;
  Better better = Better::lower;
  // An exact metric has the same value each time that it is measured.
  bool is_exact = false;
  // Only Core ML's figure says anything about a device, so other engines' are not compared.
  bool needs_core_ml = false;
  // Each cold launch gives a sample of such a metric, so a comparison measures it only if it is a gate.
  bool needs_cold_launches = false;
  // A change counts only if it exceeds both floors. The absolute floor is in the metric's unit.
  double floor_percent = 0;
  double floor_absolute = 0;

  // A metric of the whole model has no `of_measurement`. If both readers are set, `of_measurement` wins.
  std::optional<double> (*of_measurement)(const Measurement&) = nullptr;
  std::optional<double> (*of_result)(const JobResult&) = nullptr;
  // This reader is set if each warm launch gives a sample of the metric.
  std::optional<double> (*of_launch)(const LaunchRecord&) = nullptr;
  // Puts an imported value where the readers find it.
  void (*store)(double value, Measurement&, ImportRecord&);

  bool is_of_the_whole_model() const { return of_measurement == nullptr; }
  // A comparison needs either samples or an exact value.
  bool can_be_compared() const { return is_exact || needs_cold_launches || of_launch != nullptr; }
};

// `./dev docs` writes the lists of the schemas, the Python client and the dashboard from this table.
MetricDefinition definition_of(Metric metric);

std::vector<Metric> comparable_metrics();

inline bool is_exact(Metric metric) {
  return definition_of(metric).is_exact;
}

inline bool is_of_the_whole_model(Metric metric) {
  return definition_of(metric).is_of_the_whole_model();
}

inline bool is_worse(Metric metric, double before, double after) {
  return definition_of(metric).better == Better::higher ? after < before : after > before;
}

}  // namespace aneprof
