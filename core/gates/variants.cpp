#include "core/gates/variants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <set>
#include <tuple>

#include "core/stats/summary.hpp"

namespace aneprof {
namespace {

bool is_compared(const Job& job) {
  return job.state == JobState::succeeded && job.result && job.result->comparison;
}

bool has_one_original(const Batch& batch) {
  std::set<std::optional<Digest>> bases;
  std::set<std::pair<Digest, std::string>> candidates;
  for (const Job& job : batch.jobs) {
    if (job.kind != JobKind::compare) return false;
    bases.insert(job.request.base.value().id);
    candidates.emplace(job.model.id, job.model.name);
  }
  const bool is_of_a_suite = std::ranges::any_of(
      batch.entries, [](const BatchEntry& entry) { return entry.base_commit.has_value(); });
  return !is_of_a_suite && bases.size() == 1 && candidates.size() > 1 &&
         candidates.size() == batch.jobs.size();
}

// Prefers `all`, which apps get, and then a setting with the Neural Engine.
std::size_t deciding_place(const JobResult& result) {
  const auto best = std::ranges::min_element(result.measurements, {}, [](const Measurement& one) {
    return std::tuple(one.status != MeasurementStatus::ok, one.compute_units != ComputeUnits::all,
                      !allows_neural_engine(one.compute_units));
  });
  return best - result.measurements.begin();
}

bool has_own_reference(const Job& job) {
  const std::optional<Digest> reference = job.request.reference.value_or(AccuracyReference()).id;
  return has_expected_outputs(job.request) || (reference && job.request.base.value().id != reference);
}

std::string reference_text(const Job& job, const Measurement& measurement) {
  if (!has_own_reference(job) || !measurement.accuracy) return job.request.base.value().name.value();
  return measurement.accuracy->reference_name.value_or("the expected outputs");
}

std::optional<OutputAccuracy> worst_of(const std::vector<OutputAccuracy>& outputs) {
  const auto broken = std::ranges::find_if(
      outputs, [](const OutputAccuracy& one) { return one.new_non_finite_count.has_value(); });
  if (broken != outputs.end()) return *broken;
  const OutputAccuracy* worst = worst_output(outputs);
  return worst != nullptr && !gap_in(outputs) ? std::optional(*worst) : std::nullopt;
}

const Comparison* row_of_metric(const JobResult& result, Metric metric, const VariantTable& table) {
  const auto found = std::ranges::find_if(result.comparisons.value(), [&](const Comparison& one) {
    return one.metric == metric && (is_of_the_whole_model(metric) ||
                                    (one.compute_units == table.compute_units && one.shapes == table.shapes));
  });
  return found == result.comparisons.value().end() ? nullptr : &*found;
}

std::optional<double> measured_share(const Measurement& measurement) {
  if (!measurement.placement) return std::nullopt;
  return measurement.placement->by_cost.value_or(measurement.placement->by_count).ane;
}

Variant row_of_the_original(const Job& job, std::size_t place, const VariantTable& table) {
  const JobResult& result = job.result.value();
  const Measurement& measurement = result.base_measurements.value().at(place);
  Variant row{.model = result.comparison.value().base, .ratio = 1, .ci95 = std::vector{1.0, 1.0}};
  if (const Comparison* size = row_of_metric(result, Metric::size_bytes, table)) row.size_bytes = size->base;
  if (const Comparison* share = row_of_metric(result, Metric::predicted_ane_percent, table))
    row.ane_percent = share->base;
  if (table.ane_source == FallbackSource::measured) row.ane_percent = measured_share(measurement);
  if (!has_own_reference(job)) row.accuracy = OutputAccuracy{.max_abs_error = 0, .exact = true};
  if (has_own_reference(job) && measurement.accuracy) row.accuracy = worst_of(measurement.accuracy->outputs);
  return row;
}

void fill_row(Variant& row, const Job& job, const VariantTable& table) {
  constexpr std::size_t most_layers = 3;
  const JobResult& result = job.result.value();
  const ComparisonSummary& summary = result.comparison.value();
  row.size_bytes = size_of_model(result);
  if (result.predicted) row.ane_percent = result.predicted->ane_percent;
  if (summary.diff && summary.diff->weights == WeightChange::recompressed)
    std::ranges::copy(summary.diff->weight_differences | std::views::take(most_layers),
                      std::back_inserter(row.most_hurt));
  const Comparison* time = row_of_metric(result, Metric::predict_ms, table);
  if (time == nullptr) return;
  row.predict_ms = time->candidate;
  row.ratio = time->ratio;
  row.ci95 = time->ci95;
  const Measurement& measurement =
      *std::ranges::find(result.measurements, table.compute_units, &Measurement::compute_units);
  if (table.ane_source == FallbackSource::measured) row.ane_percent = measured_share(measurement);
  std::vector<OutputAccuracy> outputs;
  for (const Measurement* one : all_measurements(result)) {
    if (has_own_reference(job) && one->compute_units == table.compute_units && one->accuracy)
      std::ranges::copy(one->accuracy->outputs, std::back_inserter(outputs));
  }
  for (const OutputAgreement& agreement : summary.agreement.value_or(std::vector<OutputAgreement>())) {
    if (!has_own_reference(job) && agreement.compute_units == table.compute_units)
      std::ranges::copy(agreement.outputs, std::back_inserter(outputs));
  }
  const bool is_the_original = summary.same_content && !has_own_reference(job) && outputs.empty();
  row.accuracy = is_the_original ? OutputAccuracy{.max_abs_error = 0, .exact = true} : worst_of(outputs);
}

double accuracy_rank(const Variant& row) {
  if (!row.accuracy) return -HUGE_VAL;
  return row.accuracy->exact ? HUGE_VAL : row.accuracy->snr_db.value_or(-HUGE_VAL);
}

// Returns 1 if `one` is plainly higher, -1 if `other` is, and otherwise 0.
int order_beyond(double margin, double one, double other) {
  if (one > other + margin) return 1;
  return other > one + margin ? -1 : 0;
}

// Differences within the noise, or too small to matter, count as ties.
bool beats(const Variant& one, const Variant& other) {
  if (!one.ci95 || !other.ci95 || !one.size_bytes || !other.size_bytes) return false;
  const double floor = 1 + (definition_of(Metric::predict_ms).floor_percent / 100);
  const auto is_quicker = [&](const Variant& first, const Variant& second) {
    return first.ci95.value().back() < second.ci95.value().front() &&
           first.ratio.value() * floor < second.ratio.value();
  };
  const double size_floor = *other.size_bytes * definition_of(Metric::size_bytes).floor_percent / 100;
  const std::array advantages = {
      order_beyond(size_floor, *other.size_bytes, *one.size_bytes),
      static_cast<int>(is_quicker(one, other)) - static_cast<int>(is_quicker(other, one)),
      order_beyond(1, one.ane_percent.value_or(0), other.ane_percent.value_or(0)),
      order_beyond(0.5, accuracy_rank(one), accuracy_rank(other))};
  return std::ranges::min(advantages) >= 0 && std::ranges::max(advantages) > 0;
}

}  // namespace

Omittable<VariantTable> variants_of(const Batch& batch) {
  const auto first = std::ranges::find_if(batch.jobs, is_compared);
  if (!has_one_original(batch) || first == batch.jobs.end()) return std::nullopt;
  const JobResult& result = first->result.value();
  const std::size_t place = deciding_place(result);
  const Measurement& sample = result.measurements[place];
  const bool has_plan = has_neural_engine(sample) && allows_neural_engine(sample.compute_units);
  VariantTable table{.compute_units = sample.compute_units,
                     .ane_source = has_plan ? FallbackSource::measured : FallbackSource::predicted,
                     .reference = reference_text(*first, sample)};

  const auto has_that_upper_bound = [&](const Job& job) {
    return !is_compared(job) ||
           (job.result->upper_bound && job.result->upper_bound->shapes == result.upper_bound->shapes);
  };
  if (result.upper_bound && std::ranges::all_of(batch.jobs, has_that_upper_bound))
    table.shapes = result.upper_bound->shapes;
  table.rows.push_back(row_of_the_original(*first, place, table));
  std::vector<double> original_times;
  for (const auto& [entry, job] : entries_with_jobs(batch)) {
    if (job == nullptr) continue;
    Variant& row =
        table.rows.emplace_back(Variant{.model = job->model, .job = job->id, .gates = entry.gates});
    std::erase_if(row.gates,
                  [](const Gate& gate) { return gate.status == GateStatus::passed && !gate.accepted_by; });
    if (!is_compared(*job)) continue;
    fill_row(row, *job, table);
    if (row.predict_ms && row.ratio) original_times.push_back(*row.predict_ms / *row.ratio);
  }
  // Each variant was timed beside the original at another moment, so only the ratios can be compared.
  for (Variant& row : table.rows) {
    if (row.ratio && !original_times.empty()) row.predict_ms = *row.ratio * median(original_times);
  }
  for (Variant& row : table.rows) {
    row.unbeaten = row.ratio &&
                   std::ranges::none_of(table.rows, [&](const Variant& rival) { return beats(rival, row); });
  }
  std::ranges::stable_sort(table.rows.begin() + 1, table.rows.end(), std::greater(), accuracy_rank);
  return table;
}

}  // namespace aneprof
