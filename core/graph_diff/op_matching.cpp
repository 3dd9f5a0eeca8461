#include "core/graph_diff/op_matching.hpp"

#include <boost/container_hash/hash.hpp>

#include <array>
#include <deque>
#include <ranges>
#include <unordered_map>

namespace aneprof {
namespace {

// A key is a hash that nodes must share to be matched.
using Keys = std::vector<std::size_t>;
using KeysOfBoth = std::array<Keys, 2>;

template <class... Parts>
std::size_t hash_of(const Parts&... parts) {
  std::size_t hash = 0;
  (boost::hash_combine(hash, parts), ...);
  return hash;
}

std::size_t coarse_label(const OpNode& node) {
  return hash_of(node.function, node.type, node.is_op ? "" : node.name);
}

std::size_t fine_label(const OpNode& node) {
  std::size_t hash = hash_of(coarse_label(node), node.output_shape);
  for (const auto& [name, setting] : node.settings) {
    hash = hash_of(hash, name, setting.rounded);
  }
  for (const OpWeight& weight : node.weights) {
    hash = hash_of(hash, weight.parameter, weight.shape);
  }
  return hash;
}

std::size_t label_with_weights(const OpNode& node) {
  std::size_t hash = coarse_label(node);
  for (const OpWeight& weight : node.weights) {
    hash = hash_of(hash, weight.digest);
  }
  return node.weights.empty() ? fine_label(node) : hash;
}

// Compression leaves a bias alone, so that still identifies its op.
std::size_t label_with_biases(const OpNode& node) {
  std::size_t hash = fine_label(node);
  for (const OpWeight& weight : node.weights) {
    if (weight.shape.size() == 1) hash = hash_of(hash, weight.digest);
  }
  return hash;
}

// Returns keys that are equal where everything that leads to a node is.
Keys with_ancestors(const OpGraph& graph, Keys keys) {
  for (std::size_t node = 0; node < keys.size(); ++node) {
    for (const std::size_t input : graph.nodes[node].inputs) {
      boost::hash_combine(keys[node], keys[input]);
    }
  }
  return keys;
}

// Returns keys that are equal where everything that follows a node is. The order of its users does not count.
Keys with_descendants(const OpGraph& graph, Keys keys) {
  for (std::size_t node = keys.size(); node-- > 0;) {
    for (std::size_t slot = 0; const std::size_t input : graph.nodes[node].inputs) {
      keys[input] += hash_of(keys[node], slot++);
    }
  }
  return keys;
}

// Finds anchors that are certain, spreads from them along the edges, and then settles for weaker evidence.
class Matcher {
 public:
  Matcher(const OpGraph& base, const OpGraph& candidate) : graphs_{&base, &candidate} {
    for (const std::size_t side : {0, 1}) {
      const std::vector<OpNode>& nodes = graphs_[side]->nodes;
      partners_[side].resize(nodes.size());
      users_[side].resize(nodes.size());
      for (std::size_t node = 0; node < nodes.size(); ++node) {
        for (const std::size_t input : nodes[node].inputs) {
          users_[side][input].push_back(node);
        }
      }
    }
  }

  OpMatching match() && {
    const KeysOfBoth fine = keys_by(fine_label);
    const KeysOfBoth coarse = keys_by(coarse_label);
    match_unique(keys_by(label_with_weights));
    match_unique(keys_by(label_with_biases));
    match_by_structure(fine);
    match_by_structure(coarse);
    match_unique(
        keys_by([](const OpNode& node) { return hash_of(fine_label(node), node.stage, node.name); }));
    for (const KeysOfBoth* labels : {&fine, &coarse}) {
      spread_from_all(*labels, Ties::in_order);
    }
    match_replaced();
    match_in_order(fine);
    spread_from_all(coarse, Ties::in_order);
    match_replaced();
    return {.of_base = std::move(partners_[0]), .of_candidate = std::move(partners_[1])};
  }

 private:
  // Says what to do where several unmatched nodes share a key.
  enum class Ties : std::uint8_t { leave, in_order };
  using Groups = std::unordered_map<std::size_t, std::array<std::vector<std::size_t>, 2>>;

  KeysOfBoth keys_by(const std::function<std::size_t(const OpNode&)>& key_of) const {
    KeysOfBoth keys;
    for (const std::size_t side : {0, 1}) {
      std::ranges::transform(graphs_[side]->nodes, std::back_inserter(keys[side]), key_of);
    }
    return keys;
  }

  void link(std::size_t base, std::size_t candidate) {
    partners_[0][base] = candidate;
    partners_[1][candidate] = base;
    newly_linked_.push_back(base);
  }

  void link_groups(const Groups& groups, Ties ties) {
    for (const auto& [before, after] : std::views::values(groups)) {
      if (ties == Ties::leave && (before.size() != 1 || after.size() != 1)) continue;
      for (std::size_t place = 0; place < std::min(before.size(), after.size()); ++place) {
        if (!partners_[0][before[place]] && !partners_[1][after[place]]) link(before[place], after[place]);
      }
    }
  }

  Groups unmatched_by(const KeysOfBoth& keys) const {
    Groups groups;
    for (const std::size_t side : {0, 1}) {
      for (std::size_t node = 0; node < keys[side].size(); ++node) {
        if (!partners_[side][node]) groups[keys[side][node]][side].push_back(node);
      }
    }
    return groups;
  }

  void match_unique(const KeysOfBoth& keys) { link_groups(unmatched_by(keys), Ties::leave); }

  void match_by_structure(const KeysOfBoth& labels) {
    spread_from_all(labels, Ties::leave);
    KeysOfBoth above;
    KeysOfBoth below;
    KeysOfBoth around;
    for (const std::size_t side : {0, 1}) {
      above[side] = with_ancestors(*graphs_[side], labels[side]);
      below[side] = with_descendants(*graphs_[side], labels[side]);
      std::ranges::transform(above[side], below[side], std::back_inserter(around[side]),
                             [](std::size_t one, std::size_t other) { return hash_of(one, other); });
    }
    link_groups(unmatched_by(around), Ties::in_order);
    for (const KeysOfBoth* keys : {&above, &below}) {
      match_unique(*keys);
      spread(labels, Ties::leave);
    }
  }

  void spread_from_all(const KeysOfBoth& labels, Ties ties) {
    newly_linked_.clear();
    for (std::size_t node = 0; node < partners_[0].size(); ++node) {
      if (partners_[0][node]) newly_linked_.push_back(node);
    }
    spread(labels, ties);
  }

  // Matches the neighbours of matched nodes, where their labels agree.
  void spread(const KeysOfBoth& labels, Ties ties) {
    for (; !newly_linked_.empty(); newly_linked_.pop_front()) {
      const std::array pair = {newly_linked_.front(), partners_[0][newly_linked_.front()].value()};
      const std::vector<std::size_t>& before = graphs_[0]->nodes[pair[0]].inputs;
      const std::vector<std::size_t>& after = graphs_[1]->nodes[pair[1]].inputs;
      for (std::size_t slot = 0; slot < std::min(before.size(), after.size()); ++slot) {
        if (!partners_[0][before[slot]] && !partners_[1][after[slot]] &&
            labels[0][before[slot]] == labels[1][after[slot]])
          link(before[slot], after[slot]);
      }
      Groups groups;
      for (const std::size_t side : {0, 1}) {
        for (const std::size_t user : users_[side][pair[side]]) {
          if (partners_[side][user]) continue;
          std::vector<std::size_t>& group = groups[labels[side][user]][side];
          if (group.empty() || group.back() != user) group.push_back(user);
        }
      }
      link_groups(groups, ties);
    }
  }

  // Bridges the gaps that inserted or removed ops leave in a graph whose blocks all look alike.
  void match_in_order(const KeysOfBoth& labels) {
    const Groups groups = unmatched_by(labels);
    std::unordered_map<std::size_t, std::size_t> taken;
    for (std::size_t node = 0; node < partners_[0].size(); ++node) {
      if (partners_[0][node]) continue;
      const std::vector<std::size_t>& alike = groups.at(labels[0][node])[1];
      std::size_t& next = taken[labels[0][node]];
      while (next < alike.size() && partners_[1][alike[next]]) {
        ++next;
      }
      if (next == alike.size()) continue;
      link(node, alike[next]);
      spread(labels, Ties::in_order);
    }
  }

  // Matches an op of another type that has the same neighbours, such as one activation in place of another.
  void match_replaced() {
    Groups groups;
    for (const std::size_t side : {0, 1}) {
      const auto in_the_base = [&](std::size_t node) {
        return side == 0 && partners_[0][node] ? std::optional(node) : partners_[side][node];
      };
      for (std::size_t node = 0; node < partners_[side].size(); ++node) {
        const OpNode& op = graphs_[side]->nodes[node];
        if (partners_[side][node] || !op.is_op || op.inputs.empty() || users_[side][node].empty()) continue;
        const std::optional<std::size_t> source = in_the_base(op.inputs.front());
        const std::optional<std::size_t> user = in_the_base(users_[side][node].front());
        if (source && user) groups[hash_of(*source, *user)][side].push_back(node);
      }
    }
    link_groups(groups, Ties::leave);
  }

  // Index 0 is the base's, and index 1 the candidate's.
  std::array<const OpGraph*, 2> graphs_;
  std::array<std::vector<std::optional<std::size_t>>, 2> partners_;
  std::array<std::vector<std::vector<std::size_t>>, 2> users_;
  // These are nodes of the base whose neighbours have not been looked at yet.
  std::deque<std::size_t> newly_linked_;
};

}  // namespace

OpMatching match_ops(const OpGraph& base, const OpGraph& candidate) {
  return Matcher(base, candidate).match();
}

}  // namespace aneprof
