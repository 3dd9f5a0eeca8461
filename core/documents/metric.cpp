#include "core/documents/metric.hpp"

#include "core/documents/result.hpp"

namespace aneprof {
namespace {

template <auto Field, class Document>
std::optional<double> read_field(const Document& document) {
  return document.*Field ? std::optional(static_cast<double>(*(document.*Field))) : std::nullopt;
}

template <auto Field>
void store_field(double value, Measurement& measurement, ImportRecord& /*record*/) {
  auto& field = measurement.*Field;
  field = static_cast<std::remove_reference_t<decltype(*field)>>(value);
}

std::optional<double> median_predict_ms(const Measurement& measurement) {
  return measurement.predict ? std::optional(measurement.predict->median_ms) : std::nullopt;
}

std::optional<double> share_of_ops_on_the_ane(const Measurement& measurement) {
  if (!measurement.placement || !has_neural_engine(measurement)) return std::nullopt;
  return measurement.placement->by_count.ane;
}

std::optional<double> predicted_share_of_the_cost(const JobResult& result) {
  if (result.predicted) return result.predicted->ane_percent;
  return result.imported.value_or(ImportRecord()).predicted_ane_percent;
}

}  // namespace

// Loads and memory have higher floors than predictions, since they vary more and matter less.
MetricDefinition definition_of(Metric metric) {
  switch (metric) {
    case Metric::predict_ms:
      return {.title = "Predict",
              .unit = Unit::ms,
              .floor_percent = 2,
              .of_measurement = median_predict_ms,
              .of_launch = read_field<&LaunchRecord::median_ms>,
              .store = [](double value, Measurement& measurement, ImportRecord& /*record*/) {
                measurement.predict = PredictStatistics{.median_ms = value};
              }};
    case Metric::cold_compile_ms:
      return {.title = "Cold compile",
              .unit = Unit::ms,
              .needs_cold_launches = true,
              .floor_percent = 10,
              .floor_absolute = 5,
              .of_measurement = read_field<&Measurement::cold_compile_ms>,
              .store = store_field<&Measurement::cold_compile_ms>};
    case Metric::warm_compile_ms:
      return {.title = "Warm compile",
              .unit = Unit::ms,
              .floor_percent = 10,
              .floor_absolute = 5,
              .of_measurement = read_field<&Measurement::warm_compile_ms>,
              .of_launch = read_field<&LaunchRecord::load_ms>,
              .store = store_field<&Measurement::warm_compile_ms>};
    case Metric::peak_memory_bytes:
      return {.title = "Peak memory",
              .unit = Unit::bytes,
              .floor_percent = 5,
              .floor_absolute = 1e6,
              .of_measurement = read_field<&Measurement::peak_memory_bytes>,
              .of_launch = read_field<&LaunchRecord::peak_memory_bytes>,
              .store = store_field<&Measurement::peak_memory_bytes>};
    case Metric::size_bytes:
      return {
          .title = "Size",
          .unit = Unit::bytes,
          .is_exact = true,
          .floor_percent = 1,
          .of_result = [](const JobResult& result) { return std::optional<double>(size_of_model(result)); },
          .store = [](double value, Measurement& /*measurement*/,
                      ImportRecord& record) { record.size_bytes = static_cast<std::int64_t>(value); }};
    case Metric::predicted_ane_percent:
      return {.title = "Predicted cost on the ANE",
              .unit = Unit::percent,
              .better = Better::higher,
              .is_exact = true,
              .floor_absolute = 10,
              .of_result = predicted_share_of_the_cost,
              .store = [](double value, Measurement& /*measurement*/, ImportRecord& record) {
                record.predicted_ane_percent = value;
              }};
    case Metric::ane_percent: break;
  }
  return {.title = "Ops on the ANE",
          .unit = Unit::percent,
          .better = Better::higher,
          .is_exact = true,
          .needs_core_ml = true,
          .floor_absolute = 1,
          .of_measurement = share_of_ops_on_the_ane,
          .of_result = [](const JobResult& result) -> std::optional<double> {
            return result.imported.value_or(ImportRecord()).ane_percent;
          },
          .store = [](double value, Measurement& /*measurement*/,
                      ImportRecord& record) { record.ane_percent = value; }};
}

std::vector<Metric> comparable_metrics() {
  std::vector<Metric> metrics = every<Metric>();
  std::erase_if(metrics, [](Metric metric) { return !definition_of(metric).can_be_compared(); });
  return metrics;
}

}  // namespace aneprof
