#include "core/report/text/fallback_text.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <ranges>
#include <span>
#include <utility>

#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"

namespace aneprof {
namespace {

using enum Align;

constexpr std::size_t screen_width = 100;
constexpr std::size_t causes_in_full = 3;

std::string upper_name(auto value) {
  return boost::algorithm::to_upper_copy(name_of(value));
}

std::string ops_text(std::int64_t count) {
  return count_text(count, "op", "ops");
}

// Joins as many items as fit in `width`, and always at least one.
std::string some_of(const std::vector<std::string>& items, std::size_t width) {
  std::string text;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index > 0 && text.size() + items[index].size() > width)
      return fmt::format("{} and {} more", text,
                         grouped_text(static_cast<std::int64_t>(items.size() - index)));
    text += (index > 0 ? ", " : "") + printable(items[index]);
  }
  return text;
}

std::string wrapped(std::string_view lead, const std::string& text) {
  const std::string shown = printable(text);
  std::string lines(lead);
  std::size_t column = lead.size();
  for (const auto word : std::views::split(shown, ' ')) {
    if (column > lead.size() && column + word.size() >= screen_width) {
      lines += '\n' + std::string(column = lead.size(), ' ');
    }
    lines += ' ' + std::string(word.begin(), word.end());
    column += word.size() + 1;
  }
  return lines + '\n';
}

std::string title_of(const Fallback& fallback) {
  return printable(fallback.model.name) +
         (fallback.function ? ", function " + printable(*fallback.function) : "");
}

std::string heading(const Fallback& fallback) {
  const std::string chip = fallback.chip ? " an " + upper_name(*fallback.chip) : " this Mac";
  if (fallback.source == FallbackSource::predicted)
    return fmt::format("{}: predicted for{} from the graph, and not measured\n", title_of(fallback), chip);
  if (fallback.test_double)
    return title_of(fallback) + ": TEST DOUBLE. A stand-in for Core ML made this up. It is no measurement.\n";
  return fmt::format("{}: as Core ML placed it on{}, with {}\n", title_of(fallback), chip,
                     name_of(fallback.compute_units));
}

std::string shares_text(const Fallback& fallback) {
  const OpCounts& counts = fallback.counts;
  std::string text = fmt::format(
      "  {} on the ANE: {} of {}, with {} on the CPU{}.{}\n", percent_text(fallback.placement.by_count.ane),
      grouped_text(counts.ane), ops_text(counts.total), grouped_text(counts.cpu),
      counts.gpu > 0 ? fmt::format(" and {} on the GPU", grouped_text(counts.gpu)) : "",
      allows_neural_engine(fallback.compute_units)
          ? fmt::format(" The ANE supports {}.", grouped_text(counts.ane_supported))
          : "");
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

// If no op is rejected, the advice explains Core ML's own choice of device instead.
std::string advice_text(const Fallback& fallback) {
  const bool has_cause = std::ranges::any_of(fallback.reasons, is_cause);
  std::string text;
  std::size_t shown = 0;
  for (const FallbackReason& reason : fallback.reasons) {
    if (has_cause && !is_cause(reason)) continue;
    if (++shown > causes_in_full && !fallback.operations)
      return text + "  For the other causes, and for every op, add --ops.\n";
    text += wrapped("  " + reason.code + ':', reason.message) +
            fmt::format("    Ops: {}\n", some_of(reason.ops, 72)) + wrapped("    Fix:", reason.fix);
  }
  return text;
}

std::string change_text(const Fallback& fallback) {
  const FallbackChange& base = fallback.base.value();
  Table table({left, left, left});
  for (const CauseChange& cause : base.causes) {
    table.add({cause.status, cause.code,
               fmt::format("{} before, {} now", ops_text(cause.base_count), grouped_text(cause.count))});
  }
  return fmt::format("  Since {}, the ANE's share went from {} to {}.\n{}", printable(base.model.name),
                     percent_text(base.ane_percent), percent_text(fallback.placement.by_count.ane),
                     table.text("    "));
}

std::string other_functions_text(const Fallback& fallback) {
  if (!fallback.other_functions) return "";
  return wrapped("  Note:", printable(fmt::format(
                                "This covers one function. The model also has {}, which --function chooses.",
                                fmt::join(*fallback.other_functions, ", "))));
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
    text += fmt::format("  This leaves out {} that Core ML named no device for.\n", ops_text(count));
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

}  // namespace

std::string fallback_text(const Fallback& fallback) {
  std::string text = heading(fallback) + shares_text(fallback);
  if (!fallback.reasons.empty())
    text += fmt::format("\n{}\n{}", reasons_table(fallback), advice_text(fallback));
  text += caveats_text(fallback);
  if (fallback.base) text += '\n' + change_text(fallback);
  return fallback.operations ? text + '\n' + operations_table(*fallback.operations) : text;
}

std::string chips_text(const std::vector<Fallback>& fallbacks) {
  std::vector<Align> columns(fallbacks.size() + 1, right);
  columns.front() = left;
  Table table(columns);
  const auto add_row = [&](const std::string& title, const auto& cell_of) {
    std::vector<std::string> row = {title};
    std::ranges::transform(fallbacks, std::back_inserter(row), cell_of);
    table.add(row);
  };
  add_row("", [](const Fallback& one) { return upper_name(one.chip.value()); });
  add_row("On the ANE", [](const Fallback& one) { return percent_text(one.placement.by_count.ane); });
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
  std::string text =
      fmt::format("{}: predicted from the graph, and not measured\n{}", title_of(fallbacks.front()),
                  table.text("  ") + other_functions_text(fallbacks.front()));
  if (!fallbacks.front().base && !fallbacks.front().operations)
    return text + "  For the fixes, name one chip.\n";
  for (const Fallback& fallback : fallbacks) {
    text += fallback.operations
                ? '\n' + fallback_text(fallback)
                : fmt::format("\n  {}\n{}", upper_name(fallback.chip.value()), change_text(fallback));
  }
  return text;
}

}  // namespace aneprof
