#include "core/graph_diff/op_changes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace aneprof {
namespace {

bool are_equal(const OpSetting& one, const OpSetting& other) {
  return one.rounded == other.rounded && (one.type != other.type || one.exact == other.exact);
}

// Maps each constant argument to words for it.
std::map<std::string, std::string> arguments_of(const OpNode& node) {
  std::map<std::string, std::string> texts;
  for (const auto& [name, setting] : node.settings) {
    texts[name] = setting.text;
  }
  for (const OpWeight& weight : node.weights) {
    texts[weight.parameter] = fmt::format("a weight of shape {}", weight.shape);
  }
  return texts;
}

std::vector<std::string> differences_between(const OpNode& base, const OpNode& candidate) {
  if (base.type != candidate.type) return {fmt::format("{} became {}", base.type, candidate.type)};
  const auto have_equal_settings = [](const auto& one, const auto& other) {
    return one.first == other.first && are_equal(one.second, other.second);
  };
  std::vector<std::string> differences;
  if (!std::ranges::equal(base.settings, candidate.settings, have_equal_settings) ||
      !std::ranges::equal(base.weights, candidate.weights, {}, &OpWeight::shape, &OpWeight::shape)) {
    std::map<std::string, std::string> before = arguments_of(base);
    const std::map<std::string, std::string> after = arguments_of(candidate);
    for (const auto& [name, text] : after) {
      const auto earlier = before.extract(name);
      const bool are_settings = base.settings.contains(name) && candidate.settings.contains(name);
      if (!earlier) {
        differences.push_back(fmt::format("{} was added", name));
      } else if (are_settings && are_equal(base.settings.at(name), candidate.settings.at(name))) {
        continue;
      } else if (earlier.mapped() != text) {
        differences.push_back(fmt::format("{} went from {} to {}", name, earlier.mapped(), text));
      } else if (are_settings) {
        differences.push_back(fmt::format("{} has other values", name));
      }
    }
    for (const auto& [name, text] : before) {
      differences.push_back(fmt::format("{} was removed", name));
    }
  }
  if (base.output_shape != candidate.output_shape)
    differences.push_back(
        fmt::format("its result went from {} to {}", base.output_shape, candidate.output_shape));
  return differences;
}

// An input that comes from an added or removed op is explained by that op, and so does not count.
bool is_rewired(const OpNode& base, const OpNode& candidate, const OpMatching& matching) {
  if (base.inputs.size() != candidate.inputs.size()) return base.type == candidate.type;
  for (std::size_t slot = 0; slot < base.inputs.size(); ++slot) {
    const std::optional<std::size_t>& expected = matching.of_base[base.inputs[slot]];
    if (expected && matching.of_candidate[candidate.inputs[slot]] && expected != candidate.inputs[slot])
      return true;
  }
  return false;
}

// One entry beyond the limit is overwritten again and again, and dropped in the end.
OpChange& add_entry(std::vector<OpChange>& list, std::int64_t count, PartChange change, const OpNode& node) {
  list.resize(std::min<std::size_t>(count, most_listed_changes + 1));
  OpChange& entry = list.back() = {.change = change, .name = node.name, .type = node.type};
  if (!node.stage.empty()) entry.stage = node.stage;
  if (!node.function.empty()) entry.function = node.function;
  return entry;
}

std::string detail_of(const std::vector<std::string>& differences, const OpNode& earlier,
                      const OpNode& node) {
  return differences.empty() ? fmt::format("{} became {}", earlier.precision, node.precision)
                             : fmt::to_string(fmt::join(differences, "; "));
}

}  // namespace

void add_op_changes(ModelDiff& diff, const OpGraph& base, const OpGraph& candidate,
                    const OpMatching& matching) {
  OpChangeCounts counts{.casts = candidate.casts - base.casts};
  std::map<PartChange, std::vector<OpChange>> lists;
  const auto note = [&](PartChange change, std::int64_t& count, const OpNode& node) -> OpChange& {
    return add_entry(lists[change], ++count, change, node);
  };

  for (std::size_t place = 0; place < candidate.nodes.size(); ++place) {
    const OpNode& node = candidate.nodes[place];
    if (!matching.of_candidate[place]) {
      if (node.is_op) note(PartChange::added, counts.added, node);
      continue;
    }
    const OpNode& earlier = base.nodes[matching.of_candidate[place].value()];
    std::vector<std::string> differences = differences_between(earlier, node);
    if (is_rewired(earlier, node, matching)) differences.emplace_back("it reads another value");
    if (differences.empty() && earlier.precision == node.precision) {
      counts.same += static_cast<int>(node.is_op);
      continue;
    }
    OpChange& entry = differences.empty() ? note(PartChange::retyped, counts.retyped, node)
                                          : note(PartChange::changed, counts.changed, node);
    if (earlier.name != node.name) entry.base_name = earlier.name;
    entry.detail = detail_of(differences, earlier, node);
  }
  for (std::size_t place = 0; place < base.nodes.size(); ++place) {
    if (!matching.of_base[place] && base.nodes[place].is_op)
      note(PartChange::removed, counts.removed, base.nodes[place]);
  }

  // Each kind of change has a share of the list, so that many added ops do not hide the one that was removed.
  constexpr std::array kinds = {PartChange::changed, PartChange::added, PartChange::removed,
                                PartChange::retyped};
  constexpr std::size_t share = most_listed_changes / kinds.size();
  std::size_t spare = most_listed_changes;
  for (const PartChange change : kinds) {
    spare -= std::min(lists[change].size(), share);
  }
  for (const PartChange change : kinds) {
    std::vector<OpChange>& list = lists[change];
    list.resize(std::min(list.size(), share + spare));
    spare -= list.size() - std::min(list.size(), share);
    std::ranges::move(list, std::back_inserter(diff.ops));
  }
  diff.graph = counts.added + counts.removed + counts.changed > 0 ? GraphChange::changed : GraphChange::same;
  diff.op_counts = counts;
}

}  // namespace aneprof
