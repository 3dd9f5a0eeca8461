#include "core/fallback/op_facts.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>
#include <variant>

namespace aneprof {
namespace {

double known_elements(const Shape& shape) {
  double count = 1;
  for (const std::int64_t size : shape) {
    if (size != unknown_size) count *= static_cast<double>(size);
  }
  return std::clamp(count, 0.0, most_elements);
}

TensorFacts facts_of_type(const ValueType& type, bool is_constant) {
  const Shape shape = type.shape.value_or(Shape{unknown_size});
  if (const std::optional<Error> fault = fault_of_size(shape)) throw Error(*fault);
  return {
      .type = type.element, .shape = shape, .elements = known_elements(shape), .is_constant = is_constant};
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

// Guesses without shape inference. Most outputs are as large as the inputs, and the rest scale with them.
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
  Lister(std::string stage, std::vector<OpFacts>& ops) : stage_(std::move(stage)), ops_(ops) {}

  void add_function(const Block& body, const std::vector<Feature>& declared_inputs) {
    define_inputs(body);
    for (const Feature& input : declared_inputs) {
      if (input.shape && values_.contains(input.name))
        values_.at(input.name).facts.elements = known_elements(*input.shape);
    }
    add_operations(body, std::nullopt);
  }

 private:
  struct Known {
    TensorFacts facts;
    const Constant* literal = nullptr;
    std::optional<std::size_t> maker;
  };

  void define_inputs(const Block& block) {
    for (const Variable& input : block.inputs) {
      values_[input.name] = {.facts = facts_of_type(input.type, false)};
    }
  }

  void add_operations(const Block& block, std::optional<std::size_t> parent) {
    for (const Operation& operation : block.operations) {
      if (!operation.is_constant()) {
        add(operation, parent);
        continue;
      }
      for (const Variable& output : operation.outputs) {
        values_[output.name] = {.facts = facts_of_type(output.type, true),
                                .literal = operation.attribute("val")};
      }
    }
    for (const std::string& output : block.outputs) {
      if (const std::optional<std::size_t> maker = find(output).maker) ops_[*maker].is_read = true;
    }
  }

  void add(const Operation& operation, std::optional<std::size_t> parent) {
    OpFacts op{.operation = &operation, .stage = stage_, .parent = parent};
    for (const auto& [parameter, arguments] : operation.inputs) {
      for (const Argument& argument : arguments) {
        Known known = resolve(argument);
        if (known.maker && operation.type != "write_state") ops_[*known.maker].is_read = true;
        known.facts.parameter = parameter;
        op.inputs.push_back(std::move(known.facts));
      }
    }
    const Shape& weight = op.input("weight").shape;
    op.kernel =
        weight.size() > 2 ? Shape(weight.begin() + 2, weight.end()) : integers(operation, "kernel_sizes");
    op.strides = integers(operation, "strides");
    std::erase_if(op.strides, [](std::int64_t stride) { return stride < 1; });
    op.steps_backwards =
        std::ranges::any_of(integers(operation, "stride"), [](std::int64_t step) { return step < 0; });
    op.transposes_x = integers(operation, "transpose_x") == Shape{1};
    for (const Variable& output : operation.outputs) {
      guess_flexible_size(op.outputs.emplace_back(facts_of_type(output.type, false)), op);
      op.outputs.back().was_float16 = operation.type == "cast" && op.input("x").type == DataType::float16;
    }

    const std::size_t place = ops_.size();
    ops_.push_back(std::move(op));
    for (const Block& block : operation.blocks) {
      define_inputs(block);
      add_operations(block, place);
    }
    for (std::size_t index = 0; index < operation.outputs.size(); ++index) {
      values_[operation.outputs[index].name] = {.facts = ops_[place].outputs[index], .maker = place};
    }
  }

  const Known& find(const std::string& name) const {
    const auto found = values_.find(name);
    if (found == values_.end())
      throw Error(ErrorCode::invalid_model, "The program uses {:?} before making it.", name);
    return found->second;
  }

  Known resolve(const Argument& argument) const {
    const auto* constant = std::get_if<Constant>(&argument);
    return constant != nullptr ? Known{.facts = facts_of_type(constant->type, true), .literal = constant}
                               : find(std::get<std::string>(argument));
  }

  // Returns the parameter's values, or an empty list unless they are a literal in the graph itself.
  Shape integers(const Operation& operation, const std::string& parameter) const {
    const Constant* literal = operation.inputs.contains(parameter)
                                  ? resolve(operation.inputs.at(parameter).front()).literal
                                  : nullptr;
    const auto* tensor = literal != nullptr ? std::get_if<Tensor>(&literal->content) : nullptr;
    return tensor != nullptr ? tensor->integers() : Shape();
  }

  std::string stage_;
  std::vector<OpFacts>& ops_;
  std::unordered_map<std::string_view, Known> values_;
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

std::vector<OpFacts> list_op_facts(const CoreMlModel& model, const std::optional<std::string>& function) {
  std::vector<OpFacts> ops;
  for_each_stage(model, [&](const CoreMlModel& stage, const std::string& name) {
    const std::optional<std::string> chosen = name.empty() ? function : std::nullopt;
    if (stage.program)
      Lister(name, ops).add_function(function_of(stage, chosen).body,
                                     signature_of(stage.description, chosen).inputs);
  });
  return ops;
}

}  // namespace aneprof
