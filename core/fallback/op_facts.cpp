#include "core/fallback/op_facts.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

namespace aneprof {
namespace {

double known_elements(const Shape& shape) {
  double count = 1;
  for (const std::int64_t size : shape) {
    if (size != unknown_size) count *= static_cast<double>(size);
  }
  return std::clamp(count, 0.0, most_elements);
}

TensorFacts facts_of_flow(const Flow& flow) {
  const Shape shape = flow.shape.value_or(Shape{unknown_size});
  if (const std::optional<Error> fault = fault_of_size(shape)) throw Error(*fault);
  return {.type = flow.type(),
          .shape = shape,
          .elements = known_elements(shape),
          .is_constant = flow.is_constant,
          .was_float16 = flow.made_by().type() == "cast" && flow.maker->in("x").is_half()};
}

double flexible_axis_count(const TensorFacts& tensor) {
  return static_cast<double>(std::ranges::count(tensor.shape, unknown_size));
}

// Returns the tensor's stretch: its estimated element count divided by the product of its known sizes.
double stretch_of(const TensorFacts& tensor) {
  return std::max(tensor.elements / std::max(known_elements(tensor.shape), 1.0), 1.0);
}

// Estimates the size of a flexible axis, assuming that all of the tensor's flexible axes are equal.
double flexible_axis_size(const TensorFacts& tensor) {
  return std::pow(stretch_of(tensor), 1 / std::max(flexible_axis_count(tensor), 1.0));
}

// Guesses the sizes that shape inference left open. Most outputs are as large as the inputs, and the rest
// scale with them.
void guess_flexible_size(TensorFacts& output, const OpFacts& op) {
  if (flexible_axis_count(output) == 0) return;
  double stretch = 1;
  double largest_input = 0;
  for (const TensorFacts& input : op.inputs) {
    stretch = std::max(stretch, stretch_of(input));
    if (!input.is_constant) largest_input = std::max(largest_input, input.elements);
  }
  if (op.type() == "matmul") {
    // Attention scores grow along two flexible axes, but their product with the values grows along only one.
    const TensorFacts& x = op.input("x");
    const TensorFacts& y = op.input("y");
    if (!x.shape.empty() && x.shape.back() == unknown_size) {
      stretch = stretch_of(y);
    } else if (output.shape.back() == unknown_size) {
      stretch = stretch_of(x) * flexible_axis_size(y);
    }
  }
  const bool changes_size = op.input("weight").elements > 0 || op.type() == "matmul" ||
                            op.type().starts_with("gather") || op.type().starts_with("reduce");
  output.elements =
      changes_size
          ? std::min(output.elements * std::max(stretch / known_elements(op.strides), 1.0), most_elements)
          : std::max(output.elements, largest_input);
}

class Lister {
 public:
  Lister(const StageFlow& stage, std::vector<OpFacts>& ops)
      : stage_(stage), ops_(ops), purposes_(find_purposes(stage)) {}

  void add_all() {
    for (const Node& node : stage_.graph.nodes()) {
      if (!node.operation->is_constant()) add(node);
    }
  }

 private:
  void add(const Node& node) {
    OpFacts op{.operation = node.operation, .stage = stage_.name};
    if (places_.contains(node.parent)) op.parent = places_.at(node.parent);
    if (!node.operation->blocks.empty()) places_[&node] = ops_.size();
    for (const auto& [parameter, flow] : node.inputs) {
      TensorFacts& input = op.inputs.emplace_back(facts_of_flow(*flow));
      input.parameter = parameter;
      if (guesses_.contains(flow)) input.elements = guesses_.at(flow);
      op.converts_for_the_app =
          op.converts_for_the_app || (flow->is_input && (flow->type() == DataType::int32 || is_image(*flow)));
    }
    const Shape& weight = op.input("weight").shape;
    op.kernel =
        weight.size() > 2 ? Shape(weight.begin() + 2, weight.end()) : node.in("kernel_sizes").integers();
    op.strides = node.in("strides").integers();
    std::erase_if(op.strides, [](std::int64_t stride) { return stride < 1; });
    op.steps_backwards =
        std::ranges::any_of(node.in("stride").integers(), [](std::int64_t step) { return step < 0; });
    op.transposes_x = node.in("transpose_x").flag();
    if (purposes_.contains(&node)) op.purpose = purposes_.at(&node);
    for (const Flow* flow : node.outputs) {
      TensorFacts& output = op.outputs.emplace_back(facts_of_flow(*flow));
      guess_flexible_size(output, op);
      if (!flow->elements()) guesses_[flow] = output.elements;
      op.is_read = op.is_read || flow->is_output || std::ranges::any_of(flow->uses, [](const NodeUse& use) {
                     return use.node->type() != "write_state";
                   });
      op.converts_for_the_app =
          op.converts_for_the_app || (flow->is_output && flow->type() == DataType::int32);
    }
    ops_.push_back(std::move(op));
  }

  bool is_image(const Flow& flow) const {
    const auto input = std::ranges::find(stage_.signature.inputs, flow.name, &Feature::name);
    return input != stage_.signature.inputs.end() && input->kind == FeatureKind::image;
  }

  const StageFlow& stage_;
  std::vector<OpFacts>& ops_;
  Purposes purposes_;
  // These hold the places of the ops that have blocks, and the guessed sizes of the flows that need one.
  std::unordered_map<const Node*, std::size_t> places_;
  std::unordered_map<const Flow*, double> guesses_;
};

}  // namespace

std::int64_t TensorFacts::size_from_end(std::size_t place) const {
  return place <= shape.size() ? std::max<std::int64_t>(shape[shape.size() - place], 1) : 1;
}

double TensorFacts::guessed_size_from_end(std::size_t place) const {
  const bool is_flexible = place <= shape.size() && shape[shape.size() - place] == unknown_size;
  return is_flexible ? flexible_axis_size(*this) : static_cast<double>(size_from_end(place));
}

const TensorFacts& OpFacts::input(std::string_view parameter) const {
  static const TensorFacts absent;
  const auto found = std::ranges::find(inputs, parameter, &TensorFacts::parameter);
  return found == inputs.end() ? absent : *found;
}

std::vector<OpFacts> list_op_facts(const ModelFlow& stages) {
  std::vector<OpFacts> ops;
  for (const StageFlow& stage : stages) {
    Lister(stage, ops).add_all();
  }
  return ops;
}

}  // namespace aneprof
