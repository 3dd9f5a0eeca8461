#include "core/diff/diff_summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "core/values/enum_names.hpp"

namespace aneprof {
namespace {

std::string ops_text(std::int64_t count) {
  return fmt::format("{} op{}", fmt::group_digits(count), count == 1 ? "" : "s");
}

// Names the ops' types, or the one way in which they all changed, if that is short and the list is whole.
std::string examples_text(const ModelDiff& diff, PartChange change, std::int64_t count) {
  constexpr std::size_t most_examples = 3;
  constexpr std::size_t longest_detail = 60;
  std::map<std::string, std::int64_t> types;
  std::map<std::string, std::int64_t> details;
  std::int64_t listed = 0;
  for (const OpChange& op : diff.ops) {
    if (op.change != change) continue;
    ++listed;
    ++types[op.type];
    ++details[op.detail.value_or("")];
  }
  if (listed != count || types.size() > most_examples) return "";
  if (const std::string& detail = details.begin()->first;
      details.size() == 1 && !detail.empty() && detail.size() <= longest_detail)
    return fmt::format(": {}{}",
                       types.size() == 1 && detail.find(" became ") == std::string::npos
                           ? fmt::format("in {}, ", types.begin()->first)
                           : "",
                       detail);
  return fmt::format(": {}", fmt::join(std::views::keys(types), ", "));
}

std::string graph_clause(const ModelDiff& diff) {
  if (diff.graph == GraphChange::same) return "The graph is the same";
  if (diff.graph == GraphChange::unknown) return "The graph could not be compared";
  const OpChangeCounts counts = diff.op_counts.value_or(OpChangeCounts());
  std::vector<std::string> parts;
  for (const auto& [change, count] :
       {std::pair(PartChange::added, counts.added), std::pair(PartChange::removed, counts.removed),
        std::pair(PartChange::changed, counts.changed)}) {
    if (count > 0)
      parts.push_back(
          fmt::format("{} {}{}", ops_text(count), name_of(change), examples_text(diff, change, count)));
  }
  return parts.empty() ? "The graph changed" : fmt::format("The graph changed ({})", fmt::join(parts, "; "));
}

const char* weights_clause(const ModelDiff& diff) {
  switch (diff.weights) {
    case WeightChange::same: return "the weights are the same";
    case WeightChange::recompressed: return "the weights were only compressed differently";
    case WeightChange::changed: return "the weights changed";
    case WeightChange::unknown: break;
  }
  return "it is not known whether the weights were retrained";
}

}  // namespace

std::string summary_of(const ModelDiff& diff) {
  constexpr std::size_t most_interface_changes = 2;
  std::vector<std::string> sentences = {fmt::format("{}, and {}.", graph_clause(diff), weights_clause(diff))};
  if (diff.graph == GraphChange::same && diff.weights == WeightChange::same)
    sentences = {"The graph and the weights are the same."};
  if (diff.graph == GraphChange::unknown && diff.weights == WeightChange::unknown)
    sentences = {"The graph and the weights could not be compared."};
  std::vector<InterfaceChange> interface = diff.interface;
  std::ranges::stable_sort(interface, std::greater(), &InterfaceChange::is_breaking);
  for (const InterfaceChange& change : interface | std::views::take(most_interface_changes)) {
    sentences.push_back(change.detail);
  }
  if (interface.size() > most_interface_changes)
    sentences.push_back(fmt::format("The interface has {} changes in all.", interface.size()));
  std::ranges::transform(diff.attributes, std::back_inserter(sentences), sentence_of);
  const auto has_new_precision = std::ranges::count(diff.attributes, "precision", &PropertyChange::name) > 0;
  if (const auto& counts = diff.op_counts; counts && !has_new_precision) {
    if (counts->retyped > 0)
      sentences.push_back(fmt::format("{} changed precision.", ops_text(counts->retyped)));
    if (counts->casts != 0 && diff.graph == GraphChange::same)
      sentences.push_back(fmt::format("The number of casts changed by {:+}.", counts->casts));
  }
  if (const auto& share = diff.predicted;
      share && std::abs(share->ane_percent - share->base_ane_percent) >= 1)
    sentences.push_back(
        fmt::format("The predicted share of the cost on the ANE went from {:.0f}% to {:.0f}%.",
                    share->base_ane_percent, share->ane_percent));
  return fmt::to_string(fmt::join(sentences, " "));
}

std::string sentence_of(const PropertyChange& change) {
  return fmt::format("The {} went from {} to {}.", change.name == "minimum_os" ? "minimum OS" : change.name,
                     change.base, change.candidate);
}

}  // namespace aneprof
