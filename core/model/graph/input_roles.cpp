#include "core/model/graph/input_roles.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "core/model/graph/mask_value.hpp"
#include "core/text/among.hpp"

namespace aneprof {
namespace {

bool only_moves(const std::string& type, std::string_view parameter) {
  return (is_among(parameter, {"x", "values"}) &&
          is_among(type, {"cast", "concat", "expand_dims", "flatten2d", "gather", "identity", "reduce_max",
                          "reshape", "slice_by_index", "slice_by_size", "split", "squeeze", "stack", "tile",
                          "transpose"})) ||
         (type == "select" && parameter != "cond");
}

// Describes a value that is derived from the input.
struct Trace {
  std::string_view name;
  // This is the sum of the constants added to the input, or nullopt after any other arithmetic.
  std::optional<double> offset = 0;
  bool is_whole = false;
};

// Follows one input through the graph, and records the roles that its uses imply.
class RoleFinder {
 public:
  RoleFinder(const GraphIndex& graph, const Feature& input)
      : graph_(graph),
        name_(input.name),
        is_floating_(is_floating(data_type_named(input.dtype.value_or("")))),
        is_one_for_each_item_(input.shape && std::ranges::count_if(*input.shape, [](std::int64_t size) {
                                               return size != 1;
                                             }) <= (input.shape->size() == 1 && !is_floating_ ? 1 : 0)) {
    // The search stops after this many derived values, since an input that travels so far is likely data.
    constexpr std::size_t most_traces = 500;
    waiting_.push_back({.name = input.name, .is_whole = !is_floating_});
    for (; !waiting_.empty() && seen_.size() < most_traces; waiting_.pop_front()) {
      for (const Use& use : graph.uses_of(waiting_.front().name)) {
        if (!note_role(waiting_.front(), *use.operation, use.parameter) &&
            !follow(waiting_.front(), *use.operation, use.parameter))
          is_data_ = true;
      }
    }
  }

  // The narrowest use wins, since values that suit it also suit the others.
  std::optional<ValueHint> hint() const {
    // A decoder's position also indexes its table of embeddings, which may be longer than its cache.
    constexpr double last_made_up_position = 3;
    if (roles_.contains(InputRole::position) &&
        highest_index_.value_or(last_made_up_position) >= last_made_up_position)
      return ValueHint{.role = InputRole::position};
    if (highest_index_) return ValueHint{.role = InputRole::indices, .high = *highest_index_};
    if (roles_.contains(InputRole::length))
      return ValueHint{.role = InputRole::length, .low = length_, .high = length_};
    // A mask is also used as data where it weighs a mean, so its penalty on the scores settles the matter.
    if (is_floating_ && is_data_ && !hides_with_zeros(graph_, name_)) return std::nullopt;
    if (roles_.contains(InputRole::mask)) return ValueHint{.role = InputRole::mask, .low = 1, .high = 1};
    if (roles_.contains(InputRole::additive_mask)) return ValueHint{.role = InputRole::additive_mask};
    return std::nullopt;
  }

 private:
  // Queues the op's outputs to be followed. Returns false if the op treats the value as plain data.
  bool follow(Trace trace, const Operation& operation, std::string_view parameter) {
    const std::string& type = operation.type;
    if (type == "shape" || type == "fill_like") return true;
    if (operation.outputs.empty()) return false;
    const bool moves_it = only_moves(type, parameter);
    const std::optional<double> operand = graph_.number_of(operation, other_operand(parameter));
    if (!moves_it && !(trace.is_whole || is_one_for_each_item_)) return false;
    if (operand && trace.offset && (type == "add" || (type == "sub" && parameter == "x"))) {
      *trace.offset += type == "add" ? *operand : -*operand;
    } else if (is_one_for_each_item_ && is_among(type, {"add", "ceil", "clip", "floor", "floor_div",
                                                        "maximum", "minimum", "mul", "real_div", "sub"})) {
      if (graph_.shape_of(operation, other_operand(parameter)).size() > 2) return false;
      trace.offset.reset();
    } else if (!moves_it) {
      return false;
    }
    for (const Variable& output : operation.outputs) {
      if (output.type.element == DataType::boolean) roles_.insert(InputRole::mask);
      if (output.type.element == DataType::boolean || !seen_.insert(output.name).second) continue;
      waiting_.push_back({.name = output.name,
                          .offset = trace.offset,
                          .is_whole = trace.is_whole || output.type.element == DataType::int32});
    }
    return true;
  }

  // Returns whether this use gives the input a role.
  bool note_role(const Trace& trace, const Operation& operation, std::string_view parameter) {
    const std::string& type = operation.type;
    if (parameter == "indices") return note_indices(trace, index_limit(operation));
    if (parameter == "begin") return note(InputRole::position);
    if (is_among(parameter, {"end", "lengths", "size"})) return note(InputRole::length);
    if (is_among(type, {"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"}))
      return note_comparison(trace, operation, parameter);
    if (parameter == "attn_mask" ||
        (type == "add" && !trace.is_whole && is_added_to_scores(operation, parameter)))
      return note(InputRole::additive_mask);
    const bool is_inverted = type == "sub" && parameter == "y" && graph_.number_of(operation, "x") == 1;
    const bool is_divisor = parameter == "y" && is_among(type, {"floor_div", "mod", "real_div"});
    const bool is_factor =
        type == "mul" && graph_.constant_of(operation, other_operand(parameter)) == nullptr;
    return (is_inverted || parameter == "cond" || (trace.is_whole && (is_divisor || is_factor))) &&
           note(InputRole::mask);
  }

  bool note(InputRole role) {
    roles_.insert(role);
    return true;
  }

  bool note_indices(const Trace& trace, std::int64_t limit) {
    // For a table of unknown size, only index 0 is safe. A negative bound comes from the branch that wraps
    // negative indices, and is ignored.
    const double highest =
        limit > 0 && trace.offset ? static_cast<double>(limit - 1) - std::max(*trace.offset, 0.0) : 0;
    if (highest >= 0) highest_index_ = std::min(highest_index_.value_or(highest), highest);
    return true;
  }

  std::int64_t index_limit(const Operation& operation) const {
    if (operation.type == "one_hot")
      return static_cast<std::int64_t>(
          std::clamp(graph_.number_of(operation, "one_hot_vector_size").value_or(0), 0.0, 1e15));
    const Shape shape = graph_.shape_of(operation, operation.type.starts_with("scatter") ? "data" : "x");
    if (shape.empty()) return unknown_size;
    if (operation.type.ends_with("_nd")) return std::ranges::min(shape);
    const double axis = graph_.number_of(operation, "axis").value_or(0);
    const double from_start = axis < 0 ? axis + static_cast<double>(shape.size()) : axis;
    return from_start >= 0 && from_start < static_cast<double>(shape.size())
               ? shape[static_cast<std::size_t>(from_start)]
               : unknown_size;
  }

  // When one number is compared with many, those are assumed to be 0, 1, 2 and so on, as in a sequence mask.
  bool note_comparison(const Trace& trace, const Operation& operation, std::string_view parameter) {
    const Shape ramp = graph_.shape_of(operation, other_operand(parameter));
    const bool is_open = std::ranges::count(ramp, unknown_size) > 0;
    if (!is_one_for_each_item_ || ramp.empty() || (!is_open && std::ranges::max(ramp) <= 1))
      return note(InputRole::mask);
    const std::int64_t size = is_open ? unknown_size : std::ranges::max(ramp);
    if (operation.type.ends_with("equal") && !is_among(operation.type, {"less_equal", "greater_equal"}))
      return note_indices(trace, size);
    const bool counts_items = is_among(operation.type, {"less", "greater_equal"}) == (parameter == "y");
    if (!is_open && trace.offset && length_ <= 0)
      length_ = static_cast<double>(size) - *trace.offset - (counts_items ? 0 : 1);
    return note(InputRole::length);
  }

  bool is_added_to_scores(const Operation& sum, std::string_view parameter) const {
    const std::vector<Use> uses = graph_.uses_of(sum.name());
    return graph_.constant_of(sum, other_operand(parameter)) == nullptr &&
           std::ranges::any_of(uses, [](const Use& use) { return use.operation->type == "softmax"; });
  }

  const GraphIndex& graph_;
  std::string_view name_;
  bool is_floating_;
  bool is_one_for_each_item_;
  std::deque<Trace> waiting_;
  std::set<std::string_view> seen_;
  std::set<InputRole> roles_;
  std::optional<double> highest_index_;
  // The length stays zero until the graph gives it.
  double length_ = 0;
  // This is set if any use of the input has no role.
  bool is_data_ = false;
};

// A length that the graph does not fix is assumed to be that of the longest axis of any other input.
void tie_to_longest_axis(ValueHint& length, const std::string& own_name, const std::vector<Feature>& inputs) {
  length.low = length.high = 1;
  // An axis that can vary counts as longer than any that cannot.
  std::pair<bool, std::int64_t> longest = {false, 1};
  for (const Feature& input : inputs) {
    const Shape shape = input.shape.value_or(Shape());
    for (std::size_t axis = 0; axis < shape.size() && input.name != own_name; ++axis) {
      const auto differs = [&](const Shape& other) {
        return axis < other.size() && other[axis] != shape[axis];
      };
      const bool is_ranged = input.shape_range && axis < input.shape_range->size() &&
                             (*input.shape_range)[axis].max != (*input.shape_range)[axis].min;
      const std::pair size(
          shape[axis] == unknown_size || is_ranged ||
              std::ranges::any_of(input.enumerated_shapes.value_or(std::vector<Shape>()), differs),
          shape[axis]);
      if (size < longest || size == std::pair<bool, std::int64_t>(false, 1)) continue;
      longest = size;
      length.low = length.high = static_cast<double>(std::max<std::int64_t>(shape[axis], 1));
      length.length_of = input.name;
      length.length_axis = static_cast<int>(axis);
    }
  }
}

}  // namespace

void find_input_roles(const Block& body, std::vector<Feature>& inputs) {
  const GraphIndex graph(body);
  for (Feature& input : inputs) {
    if (input.values || (input.kind != FeatureKind::tensor && input.kind != FeatureKind::number)) continue;
    std::optional<ValueHint> hint = RoleFinder(graph, input).hint();
    if (!hint || !std::isfinite(hint->high)) continue;
    if (hint->role == InputRole::length && hint->high <= 0) tie_to_longest_axis(*hint, input.name, inputs);
    if (hint->role == InputRole::mask) hint->low = hint->high = open_mask_value(graph, input.name);
    input.values = *hint;
  }
}

}  // namespace aneprof
