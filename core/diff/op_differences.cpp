#include "core/diff/op_differences.hpp"

#include <algorithm>

namespace aneprof {

OpDifferences compare_placed_ops(const std::vector<PlacedOp>& base, const std::vector<PlacedOp>& candidate,
                                 std::span<const OpPair> pairs, ComputeUnits units) {
  // One op's time varies by more than the whole model's, so a smaller rise says nothing.
  constexpr double least_ratio = 1.25;
  constexpr double least_added_percent = 1;
  constexpr std::size_t most_slower_ops = 10;
  using Key = std::pair<std::string_view, std::string_view>;
  std::map<Key, const PlacedOp*> before;
  double total = 0;
  for (const PlacedOp& op : base) {
    if (!op.name.empty()) before.emplace(Key(op.stage, op.name), &op);
    total += op.cost;
  }
  std::map<Key, Key> links;
  for (const OpPair& pair : pairs) {
    links.emplace(Key(pair.stage, pair.name), Key(pair.base_stage, pair.base_name));
  }

  OpDifferences differences;
  for (const PlacedOp& op : candidate) {
    const Key key(op.stage, op.name);
    // The pairs leave casts out, so those are linked by name too.
    const bool goes_by_name = pairs.empty() || op.type == "cast";
    const auto link = links.find(key);
    auto found = goes_by_name ? before.find(key) : before.end();
    if (link != links.end()) found = before.find(link->second);
    const PlacedOp* earlier = found == before.end() ? nullptr : found->second;
    if (earlier != nullptr && earlier->device && op.device && earlier->device != op.device)
      differences.moved.push_back({.name = op.name,
                                   .type = op.type,
                                   .compute_units = units,
                                   .from = *earlier->device,
                                   .to = *op.device});

    const double old_cost = earlier != nullptr ? earlier->cost : 0;
    const double added_percent = total > 0 ? (op.cost - old_cost) / total * 100 : 0;
    if (added_percent < least_added_percent || op.cost < old_cost * least_ratio) continue;
    differences.slower.push_back({.name = op.name,
                                  .type = op.type,
                                  .compute_units = units,
                                  .ratio = old_cost > 0 ? std::optional(op.cost / old_cost) : std::nullopt,
                                  .added_percent = added_percent});
  }
  std::ranges::stable_sort(differences.slower, std::greater(), &SlowerOp::added_percent);
  differences.slower.resize(std::min(differences.slower.size(), most_slower_ops));
  return differences;
}

}  // namespace aneprof
