#include "core/gates/model_gates.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/diff/diff_summary.hpp"
#include "core/gates/check_gates.hpp"
#include "core/gates/check_report.hpp"

namespace aneprof {
namespace {

bool draws_random_numbers(const ModelDescription& model) {
  return std::ranges::any_of(model.op_counts, [](const auto& entry) {
    return entry.first.starts_with("random_") || entry.first.starts_with("Random") ||
           entry.first == "Multinomial";
  });
}

Gate gate_of_agreement(const OutputAgreement& agreement, WeightChange weights, bool is_random) {
  const auto gate = [&](GateStatus status, const std::string& words) {
    return Gate{.name = outputs_gate,
                .status = status,
                .detail = fmt::format("With the setting {}, {}",
                                      setting_text(agreement.compute_units, agreement.shapes), words)};
  };
  if (agreement.error)
    return gate(GateStatus::unchecked, "the outputs were not compared. " + *agreement.error);
  for (const OutputAccuracy& output : agreement.outputs) {
    if (output.new_non_finite_count)
      return gate(GateStatus::failed,
                  fmt::format("output {}, which the base does not.", figures_text(output)));
  }

  const OutputAccuracy* worst = worst_output(agreement.outputs);
  const std::optional<std::string> gap = gap_in(agreement.outputs);
  if (weights == WeightChange::changed) {
    return gate(GateStatus::passed,
                fmt::format("the outputs are finite, and may differ since the weights changed. {}",
                            gap ? *gap : fmt::format("Against the base's, {}.", figures_text(*worst))));
  }
  if (worst != nullptr && !reaches(*worst, usual_least_snr_db)) {
    const std::string finding = fmt::format("output {} against the base's, and needs {:g} dB",
                                            figures_text(*worst), usual_least_snr_db);
    if (is_random)
      return gate(GateStatus::unchecked,
                  "the outputs are not comparable, since the model draws random numbers. If that is "
                  "intended, accept this gate.");
    if (weights == WeightChange::unknown)
      return gate(GateStatus::unchecked, finding +
                                             " unless the model was retrained. The diff cannot tell whether "
                                             "it was, so accept this gate if so.");
    return gate(
        GateStatus::failed,
        fmt::format("{}. That limit applies because the weights {}, and were not retrained.", finding,
                    weights == WeightChange::same ? "are the same" : "were only compressed differently"));
  }
  if (gap)
    return gate(GateStatus::unchecked, "not every output could be checked. " + *gap +
                                           " Give inputs for each side, or accept this gate.");
  return gate(GateStatus::passed,
              fmt::format("output {} against the base's, and none is worse.", figures_text(*worst)));
}

Gate outputs_gate_of(const JobResult& result, const std::vector<std::string>& gaps) {
  const ComparisonSummary& summary = result.comparison.value();
  const ModelDiff& diff = summary.diff.value();
  if (summary.same_content && ran_alike(result))
    return {
        .name = outputs_gate, .status = GateStatus::passed, .detail = "The model is the same as its base."};
  std::vector<Gate> parts;
  for (const OutputAgreement& agreement : summary.agreement.value_or(std::vector<OutputAgreement>())) {
    parts.push_back(
        gate_of_agreement(agreement, diff.weights, result.model && draws_random_numbers(*result.model)));
  }
  if (!gaps.empty() || parts.empty())
    parts.push_back(
        {.name = outputs_gate, .detail = gaps.empty() ? "The outputs were not compared." : gaps.front()});
  sort_worst_first(parts);
  return parts.front();
}

Gate placement_gate_of(const JobResult& result, const JobRequest& request) {
  const auto timed_it = [](const Measurement& one) {
    return one.status == MeasurementStatus::ok && allows_neural_engine(one.compute_units) &&
           has_neural_engine(one);
  };
  if (has_gate(request, name_of(Metric::predict_ms)) && std::ranges::any_of(result.measurements, timed_it) &&
      std::ranges::any_of(result.base_measurements.value(), timed_it))
    return {.name = placement_gate,
            .status = GateStatus::passed,
            .detail = "The Neural Engine was timed, so predict_ms shows what any change of placement costs."};

  const std::vector<Comparison>& comparisons = result.comparisons.value();
  const auto share = std::ranges::find(comparisons, Metric::predicted_ane_percent, &Comparison::metric);
  if (share == comparisons.end() || !result.predicted)
    return {.name = placement_gate,
            .detail =
                "No Neural Engine was timed, and placement could not be predicted for both models. That "
                "takes two ML Programs."};
  const bool has_fallen = share->verdict == Verdict::regressed;
  Gate gate{
      .name = placement_gate,
      .status = has_fallen ? GateStatus::failed : GateStatus::passed,
      .detail = fmt::format(
          "The predicted share of the cost on the Neural Engine {} from {:.1f}% to {:.1f}%, for an {}.{}",
          has_fallen ? "fell" : "went", share->base, share->candidate,
          boost::algorithm::to_upper_copy(name_of(result.predicted->chip)),
          has_fallen ? " `aneprof fallback` says why." : "")};
  // A doubt that the base has too is no doing of this change.
  weigh_doubt(gate, find_finding(result.check, doubts_placement, result.base_check));
  return gate;
}

}  // namespace

std::vector<std::string> default_gates(const ModelDescription& base, const ModelDescription& candidate,
                                       bool is_in_a_suite) {
  std::vector<std::string> names = {name_of(Metric::predict_ms), outputs_gate};
  if (has_predictable_ops(base) && holds_core_ml_ops(candidate.format)) names.emplace_back(placement_gate);
  if (has_predictable_ops(candidate)) names.emplace_back(check_gate);
  if (is_in_a_suite) names.emplace_back(interface_gate);
  return names;
}

Gate gate_of_the_model(const std::string& name, const JobResult& result, const JobRequest& request,
                       const std::vector<std::string>& gaps) {
  if (name == outputs_gate) return outputs_gate_of(result, gaps);
  if (name == placement_gate) return placement_gate_of(result, request);
  if (name == check_gate) return check_gate_of(result, request);
  return interface_gate_of(result.comparison.value().diff.value());
}

Gate interface_gate_of(const ModelDiff& diff) {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> breaks;
  for (const InterfaceChange& change : diff.interface) {
    if (change.is_breaking) breaks.push_back(change.detail);
  }
  if (const std::size_t count = breaks.size(); count > most_named) {
    breaks.resize(most_named);
    breaks.push_back(fmt::format("`aneprof diff` lists {} more.", count - most_named));
  }
  for (const PropertyChange& change : diff.attributes) {
    if (change.is_breaking) breaks.push_back(sentence_of(change));
  }
  if (breaks.empty())
    return {.name = interface_gate,
            .status = GateStatus::passed,
            .detail = "An app can call it as it calls the base."};
  return {
      .name = interface_gate, .status = GateStatus::failed, .detail = fmt::to_string(fmt::join(breaks, " "))};
}

bool ran_alike(const JobResult& result) {
  return !result.comparison.value().ran_with && result.base_measurements &&
         std::ranges::equal(*result.base_measurements, result.measurements, {}, &Measurement::compute_units,
                            &Measurement::compute_units);
}

bool has_predictable_ops(const ModelDescription& model) {
  const auto is_known = [](const auto& part) {
    return part.type == "ml_program" || part.type == "non_maximum_suppression" ||
           part.type.starts_with("pipeline");
  };
  return is_known(model) &&
         std::ranges::all_of(model.stages.value_or(std::vector<PipelineStage>()), is_known);
}

}  // namespace aneprof
