#include "core/report/text/fix_text.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/parts/wrapping.hpp"
#include "core/report/text/check_text.hpp"

namespace aneprof {
namespace {

std::string closeness_text(const Omittable<OutputAccuracy>& output) {
  if (!output) return "-";
  if (output->exact) return "identical";
  if (output->new_non_finite_count) return "NaN or infinite";
  if (output->equal_percent) return fmt::format("{:.1f}% equal", *output->equal_percent);
  return output->snr_db ? fmt::format("{:.1f} dB", *output->snr_db) : "-";
}

// A rule's finding may take the whole model off the Neural Engine, whatever is predicted for its ops.
std::string share_text(const ModelCheck& check) {
  const bool is_in_doubt =
      check.ane_percent && std::ranges::any_of(check.findings, [](const CheckFinding& one) {
        return doubts_placement(one) && !one.evidence.empty();
      });
  return percent_text(check.ane_percent) + (is_in_doubt ? " at best" : "");
}

std::string comparison_table(const Fix& fix) {
  const auto count = [](const ModelCheck& check, Severity severity) {
    return std::to_string(std::ranges::count(check.findings, severity, &CheckFinding::severity));
  };
  Table table({Align::left, Align::right, Align::right});
  table.add({"", "Before", "After"});
  table.add({"Errors", count(fix.before, Severity::error), count(fix.after, Severity::error)});
  table.add({"Warnings", count(fix.before, Severity::warning), count(fix.after, Severity::warning)});
  table.add({"Cost on the ANE, predicted", share_text(fix.before), share_text(fix.after)});
  table.add({"SNR in float16, against the original in float32", closeness_text(fix.original_agreement),
             closeness_text(fix.agreement)});
  return table.text("  ");
}

// A test double's times mean nothing, so only its verdict is shown.
std::string race_text(const Race& race, std::string_view rival) {
  const Comparison& times = race.predict;
  if (race.test_double)
    return fmt::format("A test double raced it against {}, with the verdict {}. That is no measurement.",
                       rival, name_of(times.verdict));
  return fmt::format("With {} it predicts in {} ms, and {} in {} ms ({}, {}).", name_of(times.compute_units),
                     milliseconds_text(times.candidate), rival, milliseconds_text(times.base),
                     rise_text(times.ratio.value_or(1)), name_of(times.verdict));
}

std::string outcome_text(const RewriteOutcome& outcome) {
  constexpr auto titles = std::to_array({"Kept", "Dropped", "Not tried"});
  std::string text = wrapped(fmt::format("  {} {}:", titles.at(static_cast<std::size_t>(outcome.status)),
                                         printable(outcome.name)),
                             outcome.summary + '.') +
                     wrapped("   ", outcome.reason);
  if (!outcome.ops.empty())
    text += wrapped("    Ops:", some_of(outcome.ops, 60) +
                                    (std::cmp_greater(outcome.op_count, outcome.ops.size())
                                         ? fmt::format(", of {} in all", grouped_text(outcome.op_count))
                                         : ""));
  if (outcome.agreement && was_kept(outcome)) {
    const bool is_spoilt = outcome.agreement->new_non_finite_count.has_value();
    text += wrapped("    Agreement:",
                    fmt::format("{} in float32, and {} with float16 simulated{}.",
                                closeness_text(outcome.float32_agreement), closeness_text(outcome.agreement),
                                is_spoilt ? ", as in the original" : ""));
  }
  if (outcome.race) text += wrapped("    Race:", race_text(*outcome.race, "the model without it"));
  for (const std::string& limit : outcome.limits) {
    text += wrapped("    Limit:", limit);
  }
  return text;
}

std::string speed_text(const Fix& fix) {
  if (fix.race) return wrapped("  Speed:", race_text(*fix.race, "the original"));
  if (!fix.speed_unknown) return "";
  std::string text = wrapped("  The speed is not known.", *fix.speed_unknown);
  if (fix.race_command)
    text += fmt::format(
        "  More ops on the ANE is sometimes slower. To time both models on a Mac, run:\n    "
        "{}\n",
        printable(*fix.race_command));
  return text;
}

}  // namespace

std::string fix_headline(const Fix& fix) {
  const std::string name = printable(fix.before.model.name);
  const auto kept = std::ranges::count_if(fix.rewrites, was_kept);
  std::string text =
      fmt::format("{} was rewritten, and {} kept.", name, count_text(kept, "rewrite was", "rewrites were"));
  if (kept == 0)
    text = fix.after.findings.empty() && fix.rewrites.empty() && fix.after.passed
               ? fmt::format("{} has nothing to fix, so nothing was written.", name)
               : fmt::format("No rewrite of {} was kept, so nothing was written.", name);
  if (fix.after.findings.empty() && fix.after.passed)
    return kept == 0 ? text : text + " It now has no fault that aneprof knows.";
  ModelCheck left = fix.after;
  left.model.name = kept == 0 ? "The model" : "The new model";
  return text + ' ' + check_headline(left);
}

std::string fix_text(const Fix& fix) {
  std::string text = fix_headline(fix) + '\n';
  if (!fix.models.empty()) text += '\n' + comparison_table(fix);
  for (const RewriteStatus status : every<RewriteStatus>()) {
    for (const RewriteOutcome& outcome : fix.rewrites) {
      if (outcome.status == status) text += '\n' + outcome_text(outcome);
    }
  }
  if (!fix.after.findings.empty()) text += "\n  What is left:\n" + findings_text(fix.after.findings);
  text += '\n';
  for (const NotChecked& gap : fix.after.not_checked) {
    text += wrapped(fmt::format("  Not checked ({}):", name_of(gap.what)), gap.why);
  }
  for (const std::string& note : fix.notes) {
    text += wrapped("  Note:", note);
  }
  if (fix.models.empty() && fix.after.ane_percent)
    text += fmt::format("  Cost on the ANE: {}.\n", share_text(fix.after));
  return text +
         wrapped(" ",
                 fmt::format("The placement is predicted for an {}{}, and float16 is simulated on the CPU.",
                             boost::algorithm::to_upper_copy(name_of(fix.before.chip)),
                             conditions_text(fix.before.os, fix.before.shapes))) +
         speed_text(fix);
}

}  // namespace aneprof
