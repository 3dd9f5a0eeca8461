#include "core/gates/stored_comparison.hpp"

#include <fmt/format.h>

#include "core/diff/description_diff.hpp"
#include "core/gates/comparison_gates.hpp"
#include "core/json/json_text.hpp"
#include "core/stats/job_comparison.hpp"

namespace aneprof {
namespace {

std::vector<const Measurement*> good_measurements(const Job& job) {
  std::vector<const Measurement*> good;
  if (job.result) {
    for (const Measurement& measurement : job.result->measurements) {
      if (measurement.status == MeasurementStatus::ok && measurement.predict) good.push_back(&measurement);
    }
  }
  if (good.empty()) throw Error(ErrorCode::no_result, "Job {} has no timings to compare.", job.id);
  return good;
}

// Compares the settings that both jobs measured at the same upper bound.
std::vector<MetricEvidence> evidence_at_the_upper_bound(const JobResult& base, const JobResult& candidate) {
  std::vector<MetricEvidence> evidence;
  if (!base.upper_bound || !candidate.upper_bound ||
      base.upper_bound->shapes != candidate.upper_bound->shapes)
    return evidence;
  for (const Measurement& after : candidate.upper_bound->measurements) {
    const std::vector<Measurement>& earlier = base.upper_bound->measurements;
    const auto before = std::ranges::find(earlier, after.compute_units, &Measurement::compute_units);
    if (before == earlier.end() || before->error || after.error) continue;
    std::ranges::move(at_shapes(gather_evidence(*before, after, {}), candidate.upper_bound->shapes),
                      std::back_inserter(evidence));
  }
  return evidence;
}

ComparisonSummary summarise_jobs(const Job& base, const Job& candidate) {
  const auto& before = base.result.value().model;
  const auto& after = candidate.result.value().model;
  if (before && after) {
    ComparisonSummary summary = summarise_changes(*before, *after);
    summary.diff = diff_descriptions(*before, *after);
    if (summary.diff->weights == WeightChange::unknown)
      summary.warnings.push_back(
          fmt::format("The outputs were not compared, since stored jobs are not run again. For that, run: "
                      "aneprof compare {} {}",
                      before->id.text(), after->id.text()));
    return summary;
  }
  return {.base = base.model,
          .candidate = candidate.model,
          .same_model = base.model.id.is_known() && base.model.id == candidate.model.id};
}

std::vector<std::string> differences(const Job& base, const Measurement& before, const Job& candidate,
                                     const Measurement& after) {
  std::vector<std::string> warnings;
  const auto note = [&](std::string_view what, const std::string& first, const std::string& second) {
    if (first != second)
      warnings.push_back(fmt::format("The {} differs: {} and then {}.", what, first, second));
  };
  note("machine", base.result.value().machine.name, candidate.result.value().machine.name);
  note("OS build", base.result.value().machine.os_build, candidate.result.value().machine.os_build);
  note("engine", before.engine, after.engine);
  note("setting of compute units", name_of(before.compute_units), name_of(after.compute_units));
  note("set of engine options", to_json_text(base.request.engine_options),
       to_json_text(candidate.request.engine_options));
  note("function", base.request.function.value_or("the default"),
       candidate.request.function.value_or("the default"));
  if (after.engine != coreml_engine_name)
    warnings.push_back(
        fmt::format("The engine was {}, so these do not count as Core ML's timings.", after.engine));
  return warnings;
}

}  // namespace

ComparisonReport compare_stored_jobs(const Job& base, const Job& candidate, const JobRequest& settings) {
  const std::vector<const Measurement*> earlier = good_measurements(base);
  const std::vector<const Measurement*> later = good_measurements(candidate);
  ComparisonSummary summary = summarise_jobs(base, candidate);
  const bool have_one_setting =
      base.result.value().measurements.size() == 1 && candidate.result.value().measurements.size() == 1;
  std::vector<MetricEvidence> evidence;
  for (const Measurement* after : later) {
    // If each job has one setting, the two are compared even if they differ, since that may be the purpose.
    const auto before = have_one_setting
                            ? earlier.begin()
                            : std::ranges::find(earlier, after->compute_units, &Measurement::compute_units);
    if (before == earlier.end()) continue;
    if (evidence.empty())
      std::ranges::move(differences(base, **before, candidate, *after), std::back_inserter(summary.warnings));
    std::ranges::copy(gather_evidence(**before, *after, {}), std::back_inserter(evidence));
    add_setting(summary, **before, *after, {});
  }
  if (evidence.empty())
    throw Error(ErrorCode::no_result, "Jobs {} and {} measured no setting in common.", base.id, candidate.id);
  std::ranges::copy(
      whole_model_evidence(base.result.value(), candidate.result.value(), evidence.front().compute_units),
      std::back_inserter(evidence));
  std::ranges::move(evidence_at_the_upper_bound(base.result.value(), candidate.result.value()),
                    std::back_inserter(evidence));
  ComparisonReport report{.comparisons = judge_evidence(evidence, settings),
                          .comparison = std::move(summary)};
  report.comparison.method = ComparisonMethod::unpaired;
  std::vector<std::string> gaps;
  for (const ComputeUnits units : every_compute_units) {
    const auto has = [&](const auto& side) {
      return std::ranges::count(side, units, &Measurement::compute_units) > 0;
    };
    if (have_one_setting || has(earlier) == has(later)) continue;
    report.comparison.warnings.push_back(
        fmt::format("{} was not compared, since only the {} has timings for it.", name_of(units),
                    has(earlier) ? "base" : "candidate"));
    gaps.push_back(report.comparison.warnings.back());
  }
  settle_verdict(report.comparison, report.comparisons, settings, !gaps.empty());
  JobResult judged{.comparisons = report.comparisons, .comparison = report.comparison};
  settle_gates(judged, settings, gaps);
  report.comparison = std::move(judged.comparison.value());
  return report;
}

}  // namespace aneprof
