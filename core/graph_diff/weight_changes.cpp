#include "core/graph_diff/weight_changes.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <unordered_set>

#include "core/diff/feature_pairs.hpp"
#include "core/graph_diff/weight_relation.hpp"

namespace aneprof {
namespace {

struct UsedWeight {
  std::size_t node = 0;
  const OpWeight* weight = nullptr;
};

using WeightPair = std::pair<std::optional<UsedWeight>, std::optional<UsedWeight>>;

// Returns each weight of `graph` once, unless `other` has the very same bytes anywhere.
std::vector<UsedWeight> weights_lacking_in(const OpGraph& other, const OpGraph& graph) {
  std::unordered_set<std::size_t> known;
  for (const OpNode& node : other.nodes) {
    std::ranges::transform(node.weights, std::inserter(known, known.end()), &OpWeight::digest);
  }
  std::vector<UsedWeight> weights;
  for (std::size_t node = 0; node < graph.nodes.size(); ++node) {
    for (const OpWeight& weight : graph.nodes[node].weights) {
      if (known.insert(weight.digest).second) weights.push_back({.node = node, .weight = &weight});
    }
  }
  return weights;
}

// Pairs the weights of matched ops, and then the others of equal size in their order.
std::vector<WeightPair> pair_weights(const std::vector<UsedWeight>& base,
                                     const std::vector<UsedWeight>& candidate, const OpMatching& matching) {
  const auto size_of = [](const UsedWeight& used) { return element_count(used.weight->shape); };
  std::map<std::pair<std::size_t, std::string>, UsedWeight> left;
  for (const UsedWeight& used : base) {
    left.emplace(std::pair(used.node, used.weight->parameter), used);
  }
  std::vector<WeightPair> pairs;
  for (const UsedWeight& used : candidate) {
    WeightPair& pair = pairs.emplace_back(std::nullopt, used);
    const auto found =
        left.find({matching.of_candidate[used.node].value_or(SIZE_MAX), used.weight->parameter});
    if (found == left.end() || size_of(found->second) != size_of(used)) continue;
    pair.first = found->second;
    left.erase(found);
  }
  std::map<std::int64_t, std::deque<UsedWeight>> by_size;
  for (const auto& [key, used] : left) {
    by_size[size_of(used)].push_back(used);
  }
  for (auto& [before, after] : pairs) {
    std::deque<UsedWeight>& alike = by_size[size_of(after.value())];
    if (before || alike.empty()) continue;
    before = alike.front();
    alike.pop_front();
  }
  for (const auto& [size, unpaired] : by_size) {
    for (const UsedWeight& used : unpaired) {
      pairs.emplace_back(used, std::nullopt);
    }
  }
  return pairs;
}

// Compressed values that were also transposed or packed look unrelated to the old ones, without any training.
bool can_prove_training(const std::optional<UsedWeight>& base, const OpWeight& weight) {
  const bool is_laid_out_alike =
      base && without_unit_axes(base->weight->shape) == without_unit_axes(weight.shape);
  return weight.is_surely_learned && (!weight.is_compressed || is_laid_out_alike);
}

class WeightTally {
 public:
  void add(const std::optional<UsedWeight>& base, const std::optional<UsedWeight>& candidate,
           const OpNode* op) {
    const std::vector<float> before = base ? base->weight->load() : std::vector<float>();
    const std::vector<float> after = candidate ? candidate->weight->load() : std::vector<float>();
    WeightRelation relation;
    if (base && candidate && before.size() == after.size())
      relation = relate_weights(*base->weight, before, *candidate->weight, after);
    if (relation.change == WeightChange::same) return;
    if (relation.change == WeightChange::recompressed) {
      recompressed_values_ += after.size();
    } else {
      const std::uint64_t old_print = fingerprint_of(before);
      const std::uint64_t print = fingerprint_of(after);
      if (base && candidate && old_print == print) return;
      if (base) lost_.insert(old_print);
      if (!candidate) dropped_values_ += before.size();
      // A mask is a setting until it is compressed, and then it seems to be a new weight.
      if (candidate && (base || looks_learned(Tensor::of_floats({std::ssize(after)}, after))))
        gained_.push_back({.fingerprint = print,
                           .values = after.size(),
                           .is_extra = !base,
                           .proves_training = relation.change == WeightChange::changed &&
                                              can_prove_training(base, *candidate->weight)});
    }
    if (!relation.snr_db || !base || !candidate) return;
    differences.push_back({.op = op->name,
                           .type = op->type,
                           .parameter = candidate->weight->parameter,
                           .base_storage = base->weight->storage,
                           .storage = candidate->weight->storage,
                           .snr_db = *relation.snr_db});
  }

  // A weight that the candidate only lacks is no sign of training.
  WeightChange verdict() const {
    std::uint64_t balance = 0;
    for (const std::uint64_t print : lost_) {
      balance -= print;
    }
    std::size_t extra_values = 0;
    std::size_t extra_learned_values = 0;
    bool has_other_values = false;
    bool is_trained = false;
    for (const Gained& weight : gained_) {
      balance += weight.fingerprint;
      if (weight.fingerprint == 0 || lost_.contains(weight.fingerprint)) continue;
      extra_values += weight.is_extra ? weight.values : 0;
      extra_learned_values += weight.is_extra && weight.proves_training ? weight.values : 0;
      has_other_values = has_other_values || !weight.is_extra;
      is_trained = is_trained || (!weight.is_extra && weight.proves_training);
    }
    const WeightChange harmless = recompressed_values_ > 0 ? WeightChange::recompressed : WeightChange::same;
    // Compression may bring small weights of its own, such as a scale for each channel.
    constexpr std::size_t least_values_for_each_scale = 16;
    if (balance == 0 ||
        (!has_other_values && extra_values * least_values_for_each_scale <= recompressed_values_))
      return harmless;
    // New weights that are no larger than the dropped ones may be pieces of those.
    return is_trained || extra_learned_values > dropped_values_ ? WeightChange::changed
                                                                : WeightChange::unknown;
  }

  std::vector<WeightDifference> differences;

 private:
  struct Gained {
    std::uint64_t fingerprint = 0;
    std::size_t values = 0;
    // The base has no weight in its place.
    bool is_extra = false;
    bool proves_training = false;
  };

  std::multiset<std::uint64_t> lost_;
  std::vector<Gained> gained_;
  std::size_t recompressed_values_ = 0;
  std::size_t dropped_values_ = 0;
};

}  // namespace

void add_weight_changes(ModelDiff& diff, const OpGraph& base, const OpGraph& candidate,
                        const OpMatching& matching) {
  WeightTally tally;
  for (const auto& [before, after] :
       pair_weights(weights_lacking_in(candidate, base), weights_lacking_in(base, candidate), matching)) {
    tally.add(before, after, after ? &candidate.nodes[after->node] : nullptr);
  }
  diff.weights = tally.verdict();
  diff.weight_differences = std::move(tally.differences);
  std::ranges::stable_sort(diff.weight_differences, {}, &WeightDifference::snr_db);
  diff.weight_differences.resize(std::min(diff.weight_differences.size(), most_listed_changes));
}

}  // namespace aneprof
