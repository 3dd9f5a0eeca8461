#include "core/gates/budget_gates.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/diff/upper_bound.hpp"
#include "core/gates/check_gates.hpp"
#include "core/gates/check_report.hpp"

namespace aneprof {
namespace {

struct Budget {
  const char* name;
  Metric metric;
  Omittable<double> JobRequest::* limit;
};

constexpr auto budgets = std::to_array<Budget>({
    {"max_predict_ms", Metric::predict_ms, &JobRequest::max_predict_ms},
    {"max_cold_compile_ms", Metric::cold_compile_ms, &JobRequest::max_cold_compile_ms},
    {"max_peak_memory_bytes", Metric::peak_memory_bytes, &JobRequest::max_peak_memory_bytes},
    {"max_size_bytes", Metric::size_bytes, &JobRequest::max_size_bytes},
    {"min_ane_percent", Metric::predicted_ane_percent, &JobRequest::min_ane_percent},
});

struct MeasuredSetting {
  const Measurement& measurement;
  std::string title;
  bool is_at_upper_bound = false;
};

std::vector<MeasuredSetting> settings_of(const JobResult& result) {
  std::vector<MeasuredSetting> settings;
  for (const Measurement* one : all_measurements(result)) {
    const auto shapes = shapes_at(result, settings.size());
    settings.push_back({.measurement = *one,
                        .title = setting_text(one->compute_units, shapes),
                        .is_at_upper_bound = shapes.has_value()});
  }
  return settings;
}

// Apps get `all` unless they ask for another setting, so the others count only if the request names them.
bool is_budgeted(const Measurement& measurement, const JobRequest& request, const JobResult& result) {
  if (request.compute_units) return true;
  const auto is_what_apps_get = [](const Measurement& one) {
    return one.compute_units == ComputeUnits::all && one.status != MeasurementStatus::skipped;
  };
  return std::ranges::any_of(result.measurements, is_what_apps_get)
             ? is_what_apps_get(measurement)
             : measurement.status != MeasurementStatus::skipped;
}

// A comparison measures only the shapes that both models take, which may stop short of the candidate's own.
void add_gap_in_the_range(std::vector<Gate>& parts, const char* name, const JobRequest& request,
                          const JobResult& result) {
  const Shapes own = result.model ? upper_bound_shapes(*result.model, request) : Shapes();
  if (own.empty() || !result.comparison || (result.upper_bound && result.upper_bound->shapes == own)) return;
  parts.push_back(
      {.name = name,
       .detail = fmt::format("It was not measured at {} {}, the upper bound, which the base does not take. "
                             "Profile the model with this budget, and accept this gate if that passes.",
                             own.begin()->first, own.begin()->second)});
}

Gate judge_figure(const Budget& budget, double limit, double value, const std::string& subject) {
  const auto text_of = [&](double number) {
    switch (definition_of(budget.metric).unit) {
      case Unit::bytes: return fmt::format("{} bytes", fmt::group_digits(static_cast<std::int64_t>(number)));
      case Unit::percent: return fmt::format("{:.4g}%", number);
      case Unit::ms: break;
    }
    return fmt::format("{:.5g} ms", number);
  };
  const bool is_over = is_worse(budget.metric, limit, value);
  const bool is_a_least = definition_of(budget.metric).better == Better::higher;
  return {.name = budget.name,
          .status = is_over ? GateStatus::failed : GateStatus::passed,
          .detail = fmt::format("{} is {}, and the budget is at {} {}.", subject, text_of(value),
                                is_a_least ? "least" : "most", text_of(limit))};
}

// The share is Core ML's own where a Neural Engine was planned for, and is otherwise predicted.
std::vector<Gate> parts_of_ane_budget(const Budget& budget, const JobRequest& request,
                                      const JobResult& result) {
  const double limit = (request.*budget.limit).value();
  std::vector<Gate> parts;
  for (const Measurement& one : result.measurements) {
    if (!is_budgeted(one, request, result) || !allows_neural_engine(one.compute_units) ||
        !has_neural_engine(one) || one.status == MeasurementStatus::skipped)
      continue;
    if (one.placement) {
      parts.push_back(
          judge_figure(budget, limit, one.placement->by_cost.value_or(one.placement->by_count).ane,
                       fmt::format("With the setting {}, the share of the cost on the Neural Engine",
                                   name_of(one.compute_units))));
    } else {
      parts.push_back({.name = budget.name,
                       .detail = fmt::format("With the setting {}, it is not known where the ops ran.",
                                             name_of(one.compute_units))});
    }
  }
  if (!parts.empty()) return parts;
  if (result.predicted) {
    Gate gate = judge_figure(budget, limit, result.predicted->ane_percent,
                             "The predicted share of the cost on the Neural Engine");
    weigh_doubt(gate, find_finding(result.check, doubts_placement));
    return {gate};
  }
  return {{.name = budget.name,
           .detail = "No Neural Engine was used, and placement is predicted only for ML Programs."}};
}

std::vector<Gate> parts_of_budget(const Budget& budget, const JobRequest& request, const JobResult& result) {
  if (budget.metric == Metric::predicted_ane_percent) return parts_of_ane_budget(budget, request, result);
  const double limit = (request.*budget.limit).value();
  const MetricDefinition definition = definition_of(budget.metric);
  if (definition.is_of_the_whole_model()) {
    const std::optional<double> value = definition.of_result(result);
    return {value ? judge_figure(budget, limit, *value, definition.title)
                  : Gate{.name = budget.name, .detail = "It is not known."}};
  }
  std::vector<Gate> parts;
  for (const auto& [measurement, title, is_at_upper_bound] : settings_of(result)) {
    if (!is_budgeted(measurement, request, result) || (is_at_upper_bound && definition.needs_cold_launches))
      continue;
    if (const std::optional<double> value = definition.of_measurement(measurement);
        value && !measurement.error) {
      const std::string engine = measurement.engine == coreml_engine_name ? "" : " on " + measurement.engine;
      parts.push_back(judge_figure(budget, limit, *value,
                                   fmt::format("{} with the setting {}{}", definition.title, title, engine)));
      continue;
    }
    const auto reason = measurement.unmeasured.find(name_of(budget.metric));
    const std::string unmeasured = reason == measurement.unmeasured.end() ? "" : reason->second;
    parts.push_back({.name = budget.name,
                     .detail = fmt::format("It was not measured with the setting {}. {}", title,
                                           measurement.error ? measurement.error->detail : unmeasured)});
  }
  if (!definition.needs_cold_launches) add_gap_in_the_range(parts, budget.name, request, result);
  if (parts.empty()) parts.push_back({.name = budget.name, .detail = "It was not measured."});
  return parts;
}

std::string why_accuracy_is_unknown(const Measurement& measurement) {
  if (measurement.error) return measurement.error->detail;
  const auto warning =
      std::ranges::find(measurement.warnings, name_of(WarningCode::accuracy_failed), &Warning::code);
  return warning == measurement.warnings.end() ? "Its outputs were not read." : warning->message;
}

std::string reference_text(const Accuracy& accuracy) {
  if (accuracy.reference == ReferenceKind::outputs) return "its expected values";
  return accuracy.reference == ReferenceKind::self ? "the model itself in float32" : "the reference";
}

Gate gate_of_accuracy(const Accuracy& accuracy, const std::string& setting, double least) {
  const auto gate = [](GateStatus status, std::string detail) {
    return Gate{.name = accuracy_gate, .status = status, .detail = std::move(detail)};
  };
  if (accuracy.passed == true) {
    std::vector<std::string> stood_in;
    for (const OutputAccuracy& output : accuracy.outputs) {
      if (output.against_itself) stood_in.push_back(output.name);
    }
    std::string detail = fmt::format("Every output reaches {:g} dB.", least);
    if (!stood_in.empty())
      detail += fmt::format(
          " The reference has no values for {}, so the model in float32 stood in for it there.", stood_in);
    return gate(GateStatus::passed, detail);
  }
  if (accuracy.passed == false) {
    const auto has_nan = [](const OutputAccuracy& output) {
      return output.new_non_finite_count || output.nan_count > 0;
    };
    const auto broken = std::ranges::find_if(accuracy.outputs, has_nan);
    const OutputAccuracy* worst = worst_output(accuracy.outputs);
    std::string example = worst != nullptr ? fmt::format(" Output {}.", figures_text(*worst)) : "";
    if (broken != accuracy.outputs.end())
      example = fmt::format(" Output {:?} has NaN or infinite values.", broken->name);
    return gate(GateStatus::failed,
                fmt::format("With the setting {}, not every output reaches {:g} dB against {}.{}", setting,
                            least, reference_text(accuracy), example));
  }
  if (const std::optional<std::string> gap = gap_in(accuracy.outputs))
    return gate(GateStatus::unchecked,
                fmt::format("It was not checked with the setting {}. {}", setting, *gap));
  return gate(
      GateStatus::unchecked,
      "The weights are compressed, and the model itself in float32 has the same damage. Give the original as "
      "`reference` (--reference), or `self` to check the precision alone.");
}

Gate accuracy_gate_of(const JobRequest& request, const JobResult& result) {
  std::vector<Gate> parts;
  for (const auto& [measurement, title, is_at_upper_bound] : settings_of(result)) {
    if (measurement.accuracy) {
      parts.push_back(gate_of_accuracy(*measurement.accuracy, title, request.min_snr_db.value()));
      continue;
    }
    // Real samples have shapes of their own. A setting that nobody asked for leaves no gap if it is skipped.
    if ((is_at_upper_bound && request.dataset) ||
        (measurement.status == MeasurementStatus::skipped && !request.compute_units))
      continue;
    parts.push_back({.name = accuracy_gate,
                     .detail = fmt::format("It was not checked with the setting {}. {}", title,
                                           why_accuracy_is_unknown(measurement))});
  }
  if (!request.dataset) add_gap_in_the_range(parts, accuracy_gate, request, result);
  if (parts.empty()) return {.name = accuracy_gate, .detail = "No setting was measured."};
  sort_worst_first(parts);
  return parts.front();
}

}  // namespace

bool has_budgets(const JobRequest& request) {
  return request.min_snr_db || std::ranges::any_of(budgets, [&](const Budget& budget) {
           return (request.*budget.limit).has_value();
         });
}

std::vector<Gate> budget_gates_of(const JobRequest& request, const JobResult& result) {
  std::vector<Gate> gates;
  for (const Budget& budget : budgets) {
    if (!(request.*budget.limit)) continue;
    std::vector<Gate> parts = parts_of_budget(budget, request, result);
    sort_worst_first(parts);
    gates.push_back(std::move(parts.front()));
  }
  if (request.min_snr_db) gates.push_back(accuracy_gate_of(request, result));
  return gates;
}

void settle_budgets(JobResult& result, const JobRequest& request) {
  std::vector<Gate> gates = budget_gates_of(request, result);
  overrule_if_unloadable(gates, result, request);
  accept_gates(gates, request.accept, request.accepted_by);
  if (!gates.empty()) result.gates = std::move(gates);
}

std::optional<std::string> gap_at_the_upper_bound(const JobResult& result) {
  if (!result.upper_bound) return std::nullopt;
  for (const Measurement& measurement : result.upper_bound->measurements) {
    if (measurement.error)
      return fmt::format("{}, the upper bound, was not measured. {} To choose other shapes, give `shapes`.",
                         setting_text(measurement.compute_units, result.upper_bound->shapes),
                         measurement.error->detail);
  }
  return std::nullopt;
}

std::vector<std::string> budget_names() {
  std::vector<std::string> names;
  std::ranges::transform(budgets, std::back_inserter(names), &Budget::name);
  return names;
}

}  // namespace aneprof
