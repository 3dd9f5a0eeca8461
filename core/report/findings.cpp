#include "core/report/findings.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/documents/batch.hpp"
#include "core/gates/job_gates.hpp"
#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/text/batch_text.hpp"
#include "core/report/text/check_text.hpp"
#include "core/report/text/comparison_text.hpp"
#include "core/report/text/fix_text.hpp"
#include "core/report/text/gate_text.hpp"
#include "core/report/text/job_list_text.hpp"

namespace aneprof {
namespace {

constexpr const char* made_up_by_a_double = " TEST DOUBLE: this is no measurement.";

std::string engine_caveat(const Measurement& measurement) {
  if (measurement.test_double) return made_up_by_a_double;
  if (measurement.engine == coreml_engine_name) return "";
  return fmt::format(" The engine was {}, so this is not Core ML's timing.", printable(measurement.engine));
}

// An agent acts on the first words of a finding, so the worst gate comes first.
std::string lead_of(const std::vector<Gate>& gates) {
  const std::vector<Gate> told = gates_to_tell(gates);
  if (told.empty()) return "";
  const Gate& worst = told.front();
  // A metric's figures follow in the finding itself.
  const bool is_told_later = worst.status == GateStatus::failed && enum_named<Metric>(worst.name);
  return printable(is_told_later ? gate_title(worst) + '.' : gate_sentence(worst)) + ' ';
}

std::string offer_of_a_fix(const Omittable<std::vector<std::string>>& rewrites) {
  if (!rewrites || rewrites->empty()) return "";
  const std::string command = fix_command_for(rewrites->front());
  std::string argument;
  if (command.find("--shape") != std::string::npos) argument = " with `shapes`";
  if (command.find("--allow") != std::string::npos)
    argument = fmt::format(" with `allow` [{:?}]", rewrites->front());
  return fmt::format("Call fix{} to have the converted model rewritten, or change its source: ", argument);
}

Finding unfinished_finding(const Job& job) {
  std::string where;
  if (job.queue_position)
    where = fmt::format(", in place {}{}", *job.queue_position, start_text(job.estimated_start));
  if (job.progress) where = fmt::format(" ({})", progress_text(*job.progress));
  return {.finding = fmt::format("Job {} is {}{}.", printable(job.id), name_of(job.state), where),
          .next_step = job.kind == JobKind::fix
                           ? "Call fix with that id as `path`, which waits for it and writes the model."
                           : "Call get_job with that id, which waits for it. Do not submit it again."};
}

Finding failed_finding(const Job& job, const Failure& failure) {
  if (job.state == JobState::canceled)
    return {.finding = fmt::format("Job {} was canceled.", printable(job.id)), .next_step = "Nothing."};
  return {.finding = fmt::format("Job {} failed ({}): {}", printable(job.id), printable(failure.code),
                                 printable(failure.detail)),
          .next_step = "Remove that cause, and submit it again."};
}

Finding profile_finding(const Job& job, const std::vector<Measurement>& measurements) {
  const Measurement* fastest = nullptr;
  for (const Measurement& one : measurements) {
    if (one.predict && (fastest == nullptr || one.predict->median_ms < fastest->predict.value().median_ms))
      fastest = &one;
  }
  if (fastest == nullptr)
    return {.finding = fmt::format("Job {} timed no prediction.", printable(job.id)),
            .next_step = "Read its report below."};

  const bool is_core_ml = fastest->engine == coreml_engine_name;
  const double ane_percent = fastest->placement ? fastest->placement->by_count.ane : 0;
  const std::string share = is_core_ml && fastest->placement && has_neural_engine(*fastest)
                                ? fmt::format(", and {} of its ops on the ANE", percent_text(ane_percent))
                                : "";
  std::string next_step = "After a change, call compare with this model as `base`.";
  const std::optional<ModelDescription>& model = job.result.value().model;
  if (ane_percent < 100 && model && model->type == "ml_program")
    next_step = "Call fallback to see what keeps ops off the ANE.";
  const std::vector<Gate> gates = gates_of(job);
  if (worst_status(gates) != GateStatus::passed) next_step = "Do not ship it. See the gate's figures below.";
  return {
      .finding = fmt::format("{}{} predicts in {} at best, with {}{}.{}", lead_of(gates),
                             printable(job.model.name), milliseconds_text(fastest->predict.value().median_ms),
                             name_of(fastest->compute_units), share, engine_caveat(*fastest)),
      .next_step = next_step};
}

// Returns what an agent still has to check of the outputs, or an empty string if they were shown to be right.
std::string doubt_about_the_outputs(const ComparisonSummary& summary, bool has_a_reference) {
  const auto has_passed = [&](const char* name) {
    const auto gate = std::ranges::find(summary.gates, name, &Gate::name);
    return gate != summary.gates.end() && !gate->accepted_by;
  };
  if ((has_a_reference && has_passed(accuracy_gate)) || summary.same_content) return "";
  if (!has_passed(outputs_gate)) return " Its outputs were not shown to be right, so check them first.";
  if (!summary.diff || summary.diff->weights != WeightChange::changed) return "";
  return " Its weights changed, so the base cannot vouch for its outputs. Check them with `reference` or "
         "`dataset`.";
}

// A model that is checked against itself in float32 may still be all wrong.
bool has_a_reference(const JobRequest& request) {
  return has_expected_outputs(request) || (request.reference && request.reference->id);
}

std::string next_step_after(const ComparisonSummary& summary, bool has_a_reference = false) {
  const GateStatus worst = worst_status(summary.gates);
  if (worst == GateStatus::unchecked)
    return "Claim nothing about this change. Do what the gate says, and call compare again.";
  if (worst == GateStatus::failed) {
    const auto has_failed_gate = [&](const char* name) {
      const auto gate = std::ranges::find(summary.gates, name, &Gate::name);
      return gate != summary.gates.end() && gate->status == GateStatus::failed;
    };
    if (has_failed_gate(check_gate)) return "Do not keep this model. Call check on it, for the cure.";
    if (has_failed_gate(outputs_gate) || has_failed_gate(accuracy_gate))
      return "Do not keep this model: its outputs are wrong. Undo the change, or make a milder one.";
    if (has_failed_gate(placement_gate))
      return "Do not keep this model yet. Call fallback with the same `base`, to see why it left the ANE.";
    return "Undo the change, or look for its cause in the ops and devices below.";
  }
  if (std::ranges::any_of(summary.gates, [](const Gate& gate) { return gate.accepted_by.has_value(); }))
    return summary.verdict == Verdict::regressed ? "Tell the user of the regression that was accepted."
                                                 : "Tell the user of the gate that was accepted.";
  const std::string doubt = doubt_about_the_outputs(summary, has_a_reference);
  if (summary.verdict == Verdict::improved)
    return doubt.empty() ? "Keep the change." : "The change is quicker." + doubt;
  if (summary.verdict == Verdict::unchanged)
    return (doubt.empty() ? "Nothing: any difference is too small to count." : "Its speed is the same.") +
           doubt;
  return "Claim no change of speed. To see a smaller one, call compare on the two models with more `pairs`." +
         doubt;
}

}  // namespace

Finding finding_of(const ModelDescription& model) {
  std::int64_t op_count = 0;
  for (const auto& [type, count] : model.op_counts) {
    op_count += count;
  }
  const std::string what = fmt::format("{} ({}) has {} in {}", printable(model.name), printable(model.type),
                                       count_text(op_count, "op", "ops"), bytes_text(model.size_bytes));
  const bool has_graph = model.type == "ml_program";
  if (!model.runnable) {
    return {.finding = fmt::format("{}, and cannot run. {}", what,
                                   model.problems.empty() ? "" : printable(model.problems.front().detail)),
            .next_step = has_graph ? "Mend that before you call profile. fallback needs only the graph."
                                   : "Mend that before you call profile."};
  }
  return {.finding = what + '.',
          .next_step =
              has_graph ? "Call check to see whether it will load and stay on the ANE, or profile to time it."
                        : "Call profile to time it."};
}

Finding finding_of(const ModelCheck& check) {
  if (check.findings.empty())
    return {.finding = check_headline(check),
            .next_step = check.passed ? "Call profile to time it."
                                      : "Do not rely on this. See below what was not checked."};
  const CheckFinding& first = check.findings.front();
  return {.finding = check_headline(check) + ' ' + printable(finding_sentence(first)),
          .next_step = offer_of_a_fix(first.rewrites) + printable(first.fix) +
                       " Then convert to a new path, and call check again."};
}

Finding finding_of(const Fix& fix) {
  Finding lead{.finding = fix_headline(fix)};
  if (std::ranges::any_of(fix.after.findings, is_error)) {
    lead.next_step = "Do not ship it. " + finding_of(fix.after).next_step;
  } else if (fix.models.empty()) {
    lead.next_step = fix.after.findings.empty() ? "Keep the original." : finding_of(fix.after).next_step;
  } else if (fix.race && fix.race->predict.verdict == Verdict::regressed) {
    lead.next_step = "It is slower than the original. Use it only if you need the faults mended.";
  } else {
    lead.next_step = fmt::format("Read each limit below, and use the new model.{}",
                                 fix.race_command ? " Its speed is not known: call compare on a Mac." : "");
  }
  return lead;
}

Finding finding_of(const Fallback& fallback) {
  if (const CheckFinding* error = find_finding(fallback, stops_loading);
      error != nullptr && fallback.source == FallbackSource::predicted)
    return finding_of(ModelCheck{.model = fallback.model, .findings = fallback.findings.value()});
  const std::string chip =
      fallback.chip ? "an " + boost::algorithm::to_upper_copy(name_of(*fallback.chip)) : "this Mac";
  std::string finding =
      fmt::format("{} of {}'s ops are on the ANE, as {} {}.{}", percent_text(fallback.placement.by_count.ane),
                  printable(fallback.model.name),
                  fallback.source == FallbackSource::predicted ? "predicted for" : "measured on", chip,
                  fallback.test_double ? made_up_by_a_double : "");
  if (const double least = least_ane_percent(fallback.placement); least < fallback.placement.by_count.ane)
    finding.insert(0, fmt::format("Only {} of the cost is on the ANE. ", percent_text(least)));
  if (fallback.findings && !fallback.findings->empty())
    finding.insert(0, fmt::format("{} Call check for the cure. ",
                                  printable(finding_sentence(fallback.findings->front()))));
  if (fallback.other_functions)
    finding += printable(fmt::format(" That is its function {:?} alone. Give `function` for each of {}.",
                                     fallback.function.value_or(""), *fallback.other_functions));
  const auto cause = std::ranges::find_if(fallback.reasons, is_cause);
  if (cause == fallback.reasons.end()) {
    return {.finding = finding + " No op is rejected.",
            .next_step = fallback.base
                             ? "Call compare with the same `base`, to see whether it is also faster."
                             : "Call profile to time it."};
  }
  return {.finding = fmt::format("{} The costliest cause is {}, with {}.", finding, printable(cause->code),
                                 count_text(cause->count, "op", "ops")),
          .next_step = printable(cause->fix) +
                       " Then convert to a new path, and call fallback with this model as `base`."};
}

Finding finding_of(const ComparisonReport& report) {
  const ComparisonSummary& summary = report.comparison;
  std::string finding =
      fmt::format("{}{} against {}: {}.", lead_of(summary.gates), printable(summary.candidate.name),
                  printable(summary.base.name), outcome_text(summary));
  const auto decisive = std::ranges::find_if(report.comparisons, [&](const Comparison& one) {
    return one.gated && one.ratio && one.verdict == summary.verdict;
  });
  if (decisive != report.comparisons.end()) {
    finding += fmt::format(" {} is {} with {} (95% interval: {}).", name_of(decisive->metric),
                           rise_text(decisive->ratio.value()),
                           printable(setting_text(decisive->compute_units, decisive->shapes)),
                           interval_text(*decisive));
  }
  if (summary.diff && !summary.same_model) finding += ' ' + printable(summary.diff->summary);
  return {.finding = finding + (summary.test_double ? made_up_by_a_double : ""),
          .next_step = next_step_after(summary)};
}

Finding finding_of(const std::vector<Series>& history) {
  if (history.empty())
    return {.finding = "No history matches.",
            .next_step = "Call profile, which adds a point, or leave out any filter that you gave."};
  const Series* moved = nullptr;
  for (const Series& series : history) {
    if (series.change_points.empty()) continue;
    if (moved == nullptr ||
        series.change_points.back().time.microseconds() > moved->change_points.back().time.microseconds())
      moved = &series;
  }
  if (moved == nullptr) {
    return {.finding = fmt::format("{} has no change point in {}.", name_of(history.front().metric),
                                   count_text(std::ssize(history), "series", "series")),
            .next_step = "For a change too recent to show here, call compare."};
  }
  const ChangePoint& change = moved->change_points.back();
  const auto first = std::ranges::find(moved->points, change.job, &HistoryPoint::job);
  const std::string& last_before = moved->points.at(first - moved->points.begin() - 1).job;
  const std::string place = change.commit ? printable(commit_text(*change.commit)) : time_text(change.time);
  const std::string when = change.drift
                               ? fmt::format("a slow drift over {} since {}",
                                             count_text(change.drift->commits, "commit", "commits"), place)
                               : "at " + place;
  return {.finding =
              fmt::format("The latest change is {}: {} of {} went from {} to {}.{}", when,
                          name_of(moved->metric), printable(moved->benchmark),
                          value_text(moved->metric, change.before), value_text(moved->metric, change.after),
                          change.diff && change.diff->summary ? ' ' + printable(*change.diff->summary) : ""),
          .next_step = fmt::format("To see what differs, call compare with `base` {} and `candidate` {}.",
                                   printable(last_before),
                                   printable(change.drift ? change.drift->last_job : change.job))};
}

Finding finding_of(const Batch& batch) {
  if (batch.state != BatchState::finished)
    return {.finding = fmt::format("Batch {} is {}.", printable(batch.id), name_of(batch.state)),
            .next_step = "Call get_job with that id, which waits for it. Do not submit it again."};
  const std::string lead = lead_of(batch.gates) + tally_text(batch) + '.';
  if (!batch.variants) return {.finding = lead, .next_step = "Read its report below."};
  std::vector<std::string> choices;
  for (const Variant& row : batch.variants->rows) {
    if (!row.job || !row.unbeaten || worst_status(row.gates) != GateStatus::passed) continue;
    const Job& job = *std::ranges::find(batch.jobs, *row.job, &Job::id);
    if (doubt_about_the_outputs(job.result.value().comparison.value(), has_a_reference(job.request)).empty())
      choices.push_back(printable(row.model.name));
  }
  if (choices.empty())
    return {.finding = lead,
            .next_step =
                "Keep the original: no unbeaten variant passed its gates with outputs that were shown to be "
                "right."};
  return {.finding = fmt::format("{} These passed every gate, and no other beats them: {}.", lead,
                                 fmt::join(choices, ", ")),
          .next_step = "Choose among those by the table below. Keep none that failed a gate."};
}

Finding finding_of(const Job& job) {
  if (!has_ended(job.state)) return unfinished_finding(job);
  if (job.error) return failed_finding(job, *job.error);
  const JobResult& result = job.result.value();
  if (result.fallback) return finding_of(*result.fallback);
  if (result.fix) return finding_of(*result.fix);
  if (job.kind == JobKind::check) return finding_of(result.check.value());
  if (!result.comparison) return profile_finding(job, result.measurements);
  Finding finding = finding_of(
      ComparisonReport{.comparisons = result.comparisons.value(), .comparison = *result.comparison});
  finding.next_step = next_step_after(*result.comparison, has_a_reference(job.request));
  if (!result.comparison->test_double) finding.finding += engine_caveat(result.measurements.at(0));
  return finding;
}

}  // namespace aneprof
