#include "core/report/text/diff_text.hpp"

#include <fmt/format.h>

#include <ranges>

#include "core/diff/diff_summary.hpp"
#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/values/enum_names.hpp"

namespace aneprof {
namespace {

using enum Align;

constexpr std::size_t most_rows_of_a_diff = 10;

std::string interface_changes_text(const ModelDiff& diff) {
  Table table({left, left});
  const auto add = [&](bool is_breaking, const std::string& sentence) {
    table.add({is_breaking ? "breaks apps" : "", sentence});
  };
  for (const InterfaceChange& change : diff.interface) {
    add(change.is_breaking, change.detail);
  }
  for (const PropertyChange& change : diff.attributes) {
    if (change.is_breaking) add(true, sentence_of(change));
  }
  const std::string rows = table.text("    ");
  return rows.empty() ? "" : "\n  Interface:\n" + rows;
}

std::string op_changes_text(const ModelDiff& diff) {
  constexpr std::int64_t most_of_a_kind = 10;
  if (!diff.op_counts || diff.ops.empty()) return "";
  Table table({left, left, left, left});
  std::map<PartChange, std::int64_t> shown;
  bool is_cut = false;
  for (const OpChange& op : diff.ops) {
    if (++shown[op.change] > most_of_a_kind) {
      is_cut = true;
      continue;
    }
    const std::string place = op.function.value_or(op.stage.value_or(""));
    table.add({name_of(op.change), op.type, place.empty() ? op.name : place + '/' + op.name,
               op.detail.value_or("")});
  }
  const OpChangeCounts& counts = *diff.op_counts;
  return fmt::format(
      "\n  Ops: {} changed, {} added, {} removed, {} of another precision, and {} the same{}\n{}",
      grouped_text(counts.changed), grouped_text(counts.added), grouped_text(counts.removed),
      grouped_text(counts.retyped), grouped_text(counts.same), is_cut ? ". --json lists more:" : ":",
      table.text("    "));
}

std::string weight_differences_text(const ModelDiff& diff) {
  if (diff.weight_differences.empty()) return "";
  Table table({left, left, left, right, left});
  for (const WeightDifference& weight : diff.weight_differences | std::views::take(most_rows_of_a_diff)) {
    table.add({weight.type, weight.op, weight.parameter, fmt::format("{:.1f} dB", weight.snr_db),
               weight.storage == weight.base_storage
                   ? ""
                   : fmt::format("{} to {}", weight.base_storage, weight.storage)});
  }
  return "\n  The weights that are furthest from the base's:\n" + table.text("    ");
}

std::string predicted_change_text(const PredictedChange& predicted) {
  return fmt::format(
      "\n  Predicted for the {}: the share of the cost on the ANE is {}, and the base's is {}.\n{}{}",
      name_of(predicted.chip), percent_text(predicted.ane_percent), percent_text(predicted.base_ane_percent),
      moved_ops_text(predicted.moved_ops, predicted.moved_op_count),
      slower_ops_text(predicted.slower_ops, "The ops that are predicted to add most to the cost"));
}

}  // namespace

std::string diff_text(const ModelDiff& diff) {
  std::string text = fmt::format("{} against {}\n  {}\n", printable(diff.candidate.name),
                                 printable(diff.base.name), printable(diff.summary));
  for (const std::string& note : diff.notes) {
    text += fmt::format("  {}\n", printable(note));
  }
  return text + interface_changes_text(diff) + op_changes_text(diff) + weight_differences_text(diff) +
         (diff.predicted ? predicted_change_text(*diff.predicted) : "");
}

std::string moved_ops_text(const std::vector<MovedOp>& ops, std::int64_t count) {
  if (ops.empty()) return "";
  Table table({left, left, left, left});
  for (const MovedOp& op : ops | std::views::take(most_rows_of_a_diff)) {
    table.add({name_of(op.compute_units), fmt::format("{} to {}", name_of(op.from), name_of(op.to)), op.type,
               op.name});
  }
  const char* more = count == std::ssize(ops) ? ", and --json has them all:" : ", and --json has more:";
  return fmt::format("  {} changed device{}\n{}", count_text(count, "op", "ops"),
                     ops.size() > most_rows_of_a_diff ? more : ":", table.text("    "));
}

std::string slower_ops_text(const std::vector<SlowerOp>& ops, std::string_view title) {
  constexpr std::size_t most_rows = 5;
  if (ops.empty()) return "";
  Table table({left, left, left, left, right});
  for (const SlowerOp& op : ops | std::views::take(most_rows)) {
    table.add({name_of(op.compute_units), op.type, op.name, slowdown_text(op),
               fmt::format("{:+.0f}% of the whole", op.added_percent)});
  }
  return fmt::format("  {}:\n{}", title, table.text("    "));
}

std::string slowdown_text(const SlowerOp& op) {
  return op.ratio ? fmt::format("{:.1f} times as long", *op.ratio) : "new";
}

}  // namespace aneprof
