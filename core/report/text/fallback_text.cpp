#include "core/report/text/fallback_text.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <ranges>
#include <span>
#include <utility>

#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/parts/wrapping.hpp"
#include "core/report/text/check_text.hpp"

namespace aneprof {
namespace {

using enum Align;

std::string upper_name(auto value) {
  return boost::algorithm::to_upper_copy(name_of(value));
}

std::string ops_text(std::int64_t count) {
  return count_text(count, "op", "ops");
}

bool has_no_share(const Fallback& fallback) {
  return fallback.source == FallbackSource::predicted && find_finding(fallback, stops_loading) != nullptr;
}

std::string title_of(const Fallback& fallback) {
  return printable(fallback.model.name) +
         (fallback.function ? ", function " + printable(*fallback.function) : "");
}

std::string_view runtime_of(const Fallback& fallback) {
  return runtime_title_of(fallback.engine.value_or(""));
}

std::string heading(const Fallback& fallback) {
  const std::string chip = fallback.chip ? " an " + upper_name(*fallback.chip) : " this Mac";
  if (fallback.source == FallbackSource::predicted)
    return fmt::format("{}: predicted for{}{} from the graph, and not measured\n", title_of(fallback), chip,
                       conditions_text(fallback.os, fallback.shapes));
  if (fallback.test_double)
    return title_of(fallback) +
           fmt::format(": TEST DOUBLE. A stand-in for {} made this up. It is no measurement.\n",
                       runtime_of(fallback));
  return fmt::format("{}: as {} placed it on{}, with {}\n", title_of(fallback), runtime_of(fallback), chip,
                     name_of(fallback.compute_units));
}

std::string shares_text(const Fallback& fallback) {
  const OpCounts& counts = fallback.counts;
  const Placement& placement = fallback.placement;
  std::string text = fmt::format(
      "  {} on the ANE: {}{} of {}, with {} on the CPU{}.{}\n", percent_text(least_ane_percent(placement)),
      placement.by_cost ? percent_text(placement.by_cost->ane) + " of the cost, and " : "",
      grouped_text(counts.ane), ops_text(counts.total), grouped_text(counts.cpu),
      counts.gpu > 0 ? fmt::format(" and {} on the GPU", grouped_text(counts.gpu)) : "",
      allows_neural_engine(fallback.compute_units)
          ? fmt::format(" The ANE supports {}.", grouped_text(counts.ane_supported))
          : "");
  if (fallback.source == FallbackSource::predicted && find_finding(fallback, doubts_placement) != nullptr)
    text += "  These figures ignore the warning above, which can take much more off the ANE.\n";
  if (fallback.ane_regions)
    text += fmt::format("  It has {}.\n", count_text(*fallback.ane_regions, "ANE region", "ANE regions"));
  if (fallback.work)
    text += fmt::format("  One inference does {} multiply-adds, and reads and writes {}.\n",
                        grouped_text(static_cast<std::int64_t>(std::min(fallback.work->multiply_adds, 1e18))),
                        bytes_text(static_cast<std::int64_t>(std::min(fallback.work->bytes, 1e18))));
  std::vector<std::string> segments;
  segments.reserve(fallback.segments.size());
  for (const Segment& segment : fallback.segments) {
    segments.push_back(fmt::format("{} {}", upper_name(segment.device), grouped_text(segment.count)));
  }
  if (!segments.empty())
    text += fmt::format("  {}. Segments: {}.\n",
                        count_text(fallback.device_switches, "device switch", "device switches"),
                        some_of(segments, 48));
  return fallback.gpu_ops.empty() ? text
                                  : text + fmt::format("  On the GPU: {}.\n", some_of(fallback.gpu_ops, 64));
}

std::string types_text(const FallbackReason& reason) {
  std::vector<std::pair<std::string, std::int64_t>> types(reason.op_types.begin(), reason.op_types.end());
  std::ranges::stable_sort(types, std::greater(), [](const auto& type) { return type.second; });
  std::vector<std::string> items;
  items.reserve(types.size());
  for (const auto& [type, count] : types) {
    items.push_back(fmt::format("{} ({})", type, count));
  }
  return some_of(items, 30);
}

std::string reasons_table(const Fallback& fallback) {
  const bool is_predicted = fallback.source == FallbackSource::predicted;
  Table table({left, right, right, right, is_predicted ? left : right, left});
  table.add({"Cause", "Ops", "Cost", is_predicted ? "ANE if fixed" : "ANE if fixed (predicted)",
             is_predicted ? "Confidence" : "CPU estimate", "Op types"});
  for (const bool causes : {true, false}) {
    for (const FallbackReason& reason : fallback.reasons) {
      if (is_cause(reason) != causes) continue;
      const std::string confidence = reason.confidence ? name_of(*reason.confidence) : "-";
      table.add({causes ? reason.code : '(' + reason.code + ')', grouped_text(reason.count),
                 percent_text(reason.cost_percent), percent_text(reason.ane_percent_if_fixed),
                 is_predicted ? confidence : milliseconds_text(reason.estimated_cpu_ms), types_text(reason)});
    }
  }
  return table.text("  ");
}

std::string places_text(const FallbackReason& reason) {
  const std::string added = reason.added_by_converter ? fmt::format(" coremltools inserted {} of them.",
                                                                    grouped_text(*reason.added_by_converter))
                                                      : "";
  if (!reason.modules)
    return fmt::format("    Ops: {}{}{}\n", some_of(reason.ops, added.empty() ? 72 : 44),
                       added.empty() ? "" : ".", added);
  return wrapped("    Ops:",
                 fmt::format("{}, in {}.{}", some_of(reason.ops, 24), some_of(*reason.modules, 24), added));
}

std::string joint_fix_text(const FallbackReason& reason) {
  if (!reason.together) return "";
  std::vector<std::string> others = reason.together->causes;
  std::erase(others, reason.code);
  return fmt::format(" Fixing {} too puts {} on the ANE.", fmt::join(others, " and "),
                     percent_text(reason.together->ane_percent));
}

std::string modules_table(const std::vector<ModuleFallback>& modules) {
  Table table({left, right, right, left});
  table.add({"Module", "Ops off the ANE", "Cost", "Causes"});
  for (const ModuleFallback& module : modules) {
    table.add({module.name, grouped_text(module.count), percent_text(module.cost_percent),
               fmt::to_string(fmt::join(module.causes, ", "))});
  }
  return table.text("  ");
}

// If no op is rejected, the advice explains Core ML's own choice of device instead.
std::string advice_text(const Fallback& fallback, std::size_t causes_in_full) {
  const bool has_cause = std::ranges::any_of(fallback.reasons, is_cause);
  std::string text;
  std::size_t shown = 0;
  for (const FallbackReason& reason : fallback.reasons) {
    if (has_cause && !is_cause(reason)) continue;
    if (++shown > causes_in_full && !fallback.operations)
      return text + "  For the other causes, PyTorch recipes and every op, add --ops.\n";
    text += wrapped("  " + reason.code + ':', reason.message) + places_text(reason) +
            wrapped("    Fix:", reason.fix + joint_fix_text(reason)) + rewrites_text(reason.rewrites);
    if (fallback.operations) text += recipes_text(reason.recipes);
  }
  return text;
}

std::string change_text(const Fallback& fallback) {
  const FallbackChange& base = fallback.base.value();
  Table table({left, left, left});
  for (const CauseChange& cause : base.causes) {
    table.add({cause.status == "unchanged" && cause.count != cause.base_count ? "remains" : cause.status,
               cause.code,
               fmt::format("{} before, {} now", ops_text(cause.base_count), grouped_text(cause.count))});
  }
  return fmt::format("  Since {}, the ANE's share went from {} to {}.\n{}", printable(base.model.name),
                     percent_text(base.ane_percent), percent_text(fallback.placement.by_count.ane),
                     table.text("    "));
}

std::string other_shares_text(const Fallback& fallback) {
  Table table({left, left, left});
  for (const FunctionFallback& other :
       fallback.other_function_shares.value_or(std::vector<FunctionFallback>())) {
    table.add({other.name,
               other.ane_percent ? percent_text(other.ane_percent) + " on the ANE" : "will not load",
               fmt::to_string(fmt::join(other.causes, ", "))});
  }
  return table.text("    ");
}

std::string other_functions_text(const Fallback& fallback) {
  if (!fallback.other_functions) return "";
  return wrapped("  Note:", printable(fmt::format(
                                "This covers one function. The model also has {}, which --function chooses.",
                                fmt::join(*fallback.other_functions, ", ")))) +
         other_shares_text(fallback);
}

std::string caveats_text(const Fallback& fallback) {
  std::vector<std::string> further;
  further.reserve(fallback.further_causes.size());
  for (const auto& [code, count] : fallback.further_causes) {
    further.push_back(fmt::format("{} ({})", code, ops_text(count)));
  }
  std::string text =
      further.empty() ? ""
                      : wrapped("  Behind these causes lie:", fmt::format("{}.", fmt::join(further, ", ")));
  text += other_functions_text(fallback);
  for (const std::string& note : fallback.notes) {
    text += wrapped("  Note:", note);
  }
  if (const std::int64_t count = fallback.placement.ops_without_device; count > 0)
    text += fmt::format("  This leaves out {} that {} named no device for.\n", ops_text(count),
                        runtime_of(fallback));
  if (const auto& agreement = fallback.agreement) {
    text +=
        fmt::format("  Of {}, the prediction for an {} has the support of {} right, and the device of {}.\n",
                    ops_text(agreement->compared), upper_name(agreement->chip),
                    grouped_text(agreement->same_support), grouped_text(agreement->same_device));
  }
  return text;
}

std::string operations_table(const std::vector<FallbackOperation>& operations) {
  Table table({left, left, left, left, left, left});
  table.add({"Device", "Supported", "Type", "Op", "Cause", "Message"});
  for (const FallbackOperation& op : operations) {
    std::string support = op.ane_supported == true ? "yes" : "no";
    if (!op.ane_supported) support = "unknown";
    if (op.confidence && op.confidence != Confidence::high)
      support += fmt::format(" ({})", name_of(*op.confidence));
    table.add({name_of(op.device), support, op.type, op.stage ? *op.stage + '/' + op.name : op.name,
               op.reason.value_or(""), op.message.value_or("")});
  }
  return table.text("  ");
}

std::vector<CheckFinding> findings_on_any_chip(const std::vector<Fallback>& fallbacks) {
  std::vector<CheckFinding> findings;
  for (const Fallback& fallback : fallbacks) {
    for (const CheckFinding& finding : fallback.findings.value_or(std::vector<CheckFinding>())) {
      if (std::ranges::count(findings, finding.code, &CheckFinding::code) == 0) findings.push_back(finding);
    }
  }
  return findings;
}

std::string details_by_chip(const std::vector<Fallback>& fallbacks) {
  if (!fallbacks.front().base && !fallbacks.front().operations) return "  For the fixes, name one chip.\n";
  std::string text;
  for (const Fallback& fallback : fallbacks) {
    text += fallback.operations
                ? '\n' + fallback_text(fallback)
                : fmt::format("\n  {}\n{}", upper_name(fallback.chip.value()), change_text(fallback));
  }
  return text;
}

}  // namespace

std::string fallback_text(const Fallback& fallback) {
  std::string text =
      heading(fallback) + findings_summary(fallback.findings.value_or(std::vector<CheckFinding>()));
  if (has_no_share(fallback))
    return text + "  The model will not load, so none of it runs on the ANE.\n" +
           other_functions_text(fallback);
  text += shares_text(fallback);
  const std::string caveats = caveats_text(fallback);
  if (!fallback.reasons.empty()) {
    text += '\n' + reasons_table(fallback) + '\n';
    // With its link, the report should fit on a screen of 24 lines.
    constexpr int most_lines = 23;
    const auto room = most_lines - std::ranges::count(text + caveats, '\n');
    std::size_t causes_in_full = 3;
    while (causes_in_full > 1 && !fallback.operations &&
           std::ranges::count(advice_text(fallback, causes_in_full), '\n') > room) {
      --causes_in_full;
    }
    text += advice_text(fallback, causes_in_full);
  }
  text += caveats;
  if (fallback.base) text += '\n' + change_text(fallback);
  if (fallback.operations && fallback.modules) text += '\n' + modules_table(*fallback.modules);
  return fallback.operations ? text + '\n' + operations_table(*fallback.operations) : text;
}

std::string chips_text(const std::vector<Fallback>& fallbacks) {
  if (std::ranges::all_of(fallbacks, has_no_share)) return fallback_text(fallbacks.front());
  std::vector<Align> columns(fallbacks.size() + 1, right);
  columns.front() = left;
  Table table(columns);
  const auto add_row = [&](const std::string& title, const auto& cell_of) {
    std::vector<std::string> row = {title};
    std::ranges::transform(fallbacks, std::back_inserter(row), cell_of);
    table.add(row);
  };
  add_row("", [](const Fallback& one) { return upper_name(one.chip.value()); });
  add_row("Ops on the ANE",
          [](const Fallback& one) { return fmt::format("{:.0f}%", std::floor(one.placement.by_count.ane)); });
  add_row("Cost on the ANE", [](const Fallback& one) {
    return fmt::format("{:.0f}%", std::floor(one.placement.by_cost.value_or(DeviceShares()).ane + 1e-9));
  });
  add_row("Device switches", [](const Fallback& one) { return grouped_text(one.device_switches); });
  add_row("CPU ops", [](const Fallback& one) { return grouped_text(one.counts.cpu); });

  std::vector<std::string> codes;
  for (const bool causes : {true, false}) {
    for (const Fallback& fallback : fallbacks) {
      for (const FallbackReason& reason : fallback.reasons) {
        if (is_cause(reason) != causes || std::ranges::count(codes, reason.code) > 0) continue;
        codes.push_back(reason.code);
        add_row(causes ? "  " + reason.code : "  (" + reason.code + ')', [&](const Fallback& one) {
          const auto same = std::ranges::find(one.reasons, reason.code, &FallbackReason::code);
          return same == one.reasons.end() ? "-" : grouped_text(same->count);
        });
      }
    }
  }
  const std::string text =
      fmt::format("{}: predicted from the graph, and not measured. Shares are rounded down.\n{}",
                  title_of(fallbacks.front()),
                  findings_summary(findings_on_any_chip(fallbacks)) + table.text("  ") +
                      other_functions_text(fallbacks.front()));
  return text + details_by_chip(fallbacks);
}

}  // namespace aneprof
