#include "core/report/text/check_text.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/documents/rewrite.hpp"
#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/parts/wrapping.hpp"

namespace aneprof {
namespace {

std::string finding_text(const CheckFinding& finding, std::vector<std::string>& shown_recipes) {
  std::string text = fmt::format("  {} {} ({}{})\n", is_error(finding) ? "Error" : "Warning",
                                 printable(finding.code), name_of(finding.kind),
                                 finding.function ? ", function " + printable(*finding.function) : "");
  text += wrapped("   ", finding.message);
  if (finding.op_count > 1 || (finding.op_count == 1 && finding.evidence.empty()))
    text +=
        wrapped("    Ops:", fmt::format("{}{}", some_of(finding.ops, 60),
                                        std::cmp_greater(finding.op_count, finding.ops.size())
                                            ? fmt::format(", of {} in all", grouped_text(finding.op_count))
                                            : ""));
  if (finding.modules) text += wrapped("    PyTorch module:", some_of(*finding.modules, 60));
  if (!finding.seen_on.empty())
    text += wrapped("    Seen on:", fmt::to_string(fmt::join(finding.seen_on, "; ")));
  if (!finding.evidence.empty()) text += fmt::format("    Source: {}\n", printable(finding.evidence.front()));
  text += wrapped("    Fix:", finding.fix) + rewrites_text(finding.rewrites);
  std::vector<Recipe> recipes;
  for (const Recipe& recipe : finding.recipes.value_or(std::vector<Recipe>())) {
    if (std::ranges::count(shown_recipes, recipe.name) == 0)
      shown_recipes.push_back(recipes.emplace_back(recipe).name);
  }
  text += recipes_text(recipes);
  return text.erase(text.find_last_not_of('\n') + 2);
}

}  // namespace

std::string check_headline(const ModelCheck& check) {
  const auto has = [&](FindingKind kind, Severity severity) {
    return std::ranges::any_of(check.findings, [&](const CheckFinding& one) {
      return one.kind == kind && one.severity == severity;
    });
  };
  std::vector<std::string> faults;
  if (has(FindingKind::load, Severity::error)) {
    faults.emplace_back("will not load");
  } else {
    if (has(FindingKind::numbers, Severity::error)) faults.emplace_back("will give wrong numbers");
    if (has(FindingKind::load, Severity::warning)) faults.emplace_back("may not load or predict");
    if (has(FindingKind::numbers, Severity::warning) && !has(FindingKind::numbers, Severity::error))
      faults.emplace_back("may give wrong numbers");
    if (has(FindingKind::ane, Severity::warning)) faults.emplace_back("may leave the ANE");
  }
  const bool has_a_gap =
      std::ranges::any_of(check.not_checked, [](const NotChecked& gap) { return !gap.by_choice; });
  if (has_a_gap && std::ranges::none_of(check.findings, is_error))
    faults.emplace_back("could not be fully checked");
  const std::string name = printable(check.model.name);
  if (faults.empty()) return name + " has no fault that aneprof knows.";
  const auto errors = std::ranges::count_if(check.findings, is_error);
  const std::string counts =
      fmt::format(": {} and {}", count_text(errors, "error", "errors"),
                  count_text(std::ssize(check.findings) - errors, "warning", "warnings"));
  return fmt::format("{} {}{}.", name, fmt::join(faults, ", and "), check.findings.empty() ? "" : counts);
}

std::string findings_text(const std::vector<CheckFinding>& findings) {
  std::string text;
  std::vector<std::string> shown_recipes;
  for (const CheckFinding& finding : findings) {
    text += '\n' + finding_text(finding, shown_recipes);
  }
  return text;
}

std::string fix_command_for(const std::string& rewrite) {
  if (rewrite == fixed_shapes_rewrite) return "aneprof fix --shape NAME=SIZES";
  const auto known = std::ranges::find(every_rewrite(), rewrite, &Rewrite::name);
  return known != every_rewrite().end() && known->group == RewriteGroup::on_request
             ? "aneprof fix --allow " + rewrite
             : "aneprof fix";
}

std::string rewrites_text(const Omittable<std::vector<std::string>>& rewrites) {
  if (!rewrites || rewrites->empty()) return "";
  return wrapped("    Shortcut:", fmt::format("`{}` can try to mend this in the converted model.",
                                              fix_command_for(rewrites->front())));
}

std::string check_text(const ModelCheck& check) {
  std::string text = check_headline(check) + '\n' + findings_text(check.findings);
  text += check.findings.empty() ? "" : "\n";
  if (check.ane_percent)
    text += fmt::format("  {} of the cost is on the ANE{}. `aneprof fallback` has the details.\n",
                        percent_text(check.ane_percent),
                        std::ranges::any_of(check.findings,
                                            [](const CheckFinding& one) {
                                              return doubts_placement(one) && !one.evidence.empty();
                                            })
                            ? ", or much less where a warning above applies"
                            : "");
  if (check.samples)
    text += fmt::format("  The numbers were simulated in float16 on {}.\n",
                        count_text(*check.samples, "set of inputs", "sets of inputs"));
  for (const NotChecked& gap : check.not_checked) {
    text += wrapped(fmt::format("  Not checked ({}):", name_of(gap.what)), gap.why);
  }
  if (check.ane_regions)
    return text + fmt::format("  Compiled for an {}, it has {}. It was not run.\n",
                              boost::algorithm::to_upper_copy(name_of(check.chip)),
                              count_text(*check.ane_regions, "ANE region", "ANE regions"));
  const bool has_no_prediction =
      !check.ane_percent && check.findings.empty() && check.not_checked.size() >= every<FindingKind>().size();
  if (has_no_prediction) return text;
  return text + wrapped(" ", fmt::format("This is predicted for an {}{}, and not measured.",
                                         boost::algorithm::to_upper_copy(name_of(check.chip)),
                                         conditions_text(check.os, check.shapes)));
}

std::string findings_summary(const std::vector<CheckFinding>& findings) {
  constexpr std::size_t most_shown = 3;
  std::string text;
  const std::size_t shown = std::min(findings.size(), most_shown);
  for (std::size_t index = 0; index < shown; ++index) {
    std::string words = finding_sentence(findings[index]);
    if (index + 1 == shown)
      words += findings.size() > shown
                   ? fmt::format(" `aneprof check` has the cures, and {} more.", findings.size() - shown)
                   : " `aneprof check` has the cure.";
    text += wrapped(is_error(findings[index]) ? "  Error:" : "  Warning:", words);
  }
  return text;
}

std::string finding_sentence(const CheckFinding& finding) {
  return fmt::format("{} ({}{})", finding.message, finding.code,
                     finding.function ? ", in the function " + *finding.function : "");
}

std::string recipes_text(const Omittable<std::vector<Recipe>>& recipes) {
  std::string text;
  for (const Recipe& recipe : recipes.value_or(std::vector<Recipe>())) {
    text += '\n';
    for (const auto line : std::views::split(recipe.code, '\n')) {
      text +=
          line.empty() ? "\n" : fmt::format("        {}\n", printable(std::string(line.begin(), line.end())));
    }
    text.erase(text.find_last_not_of('\n') + 2);
  }
  return text.empty() ? text : text + '\n';
}

std::string conditions_text(const Omittable<OperatingSystem>& system,
                            const Omittable<std::map<std::string, Shape>>& shapes) {
  std::string text = system ? " with " + name_of(*system) : "";
  if (!shapes) return text;
  text += " at";
  for (const auto& [name, shape] : *shapes) {
    text += printable(fmt::format(" {}={}", name, fmt::join(shape, ",")));
  }
  return text;
}

}  // namespace aneprof
