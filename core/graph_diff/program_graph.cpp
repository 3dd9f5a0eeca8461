#include "core/graph_diff/program_graph.hpp"

#include <boost/container_hash/hash.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <memory>
#include <unordered_map>

#include "core/model/graph/decompress.hpp"
#include "core/model/graph/weight_summary.hpp"
#include "core/model/graph/weights.hpp"
#include "core/text/among.hpp"

namespace aneprof {
namespace {

// Holds the constants of one function. The weights' loaders keep it alive.
class Constants {
 public:
  // A constant is either a literal, or one output of a constexpr op.
  struct Source {
    const Constant* literal = nullptr;
    const Operation* maker = nullptr;
    std::size_t output = 0;

    const ValueType& type() const { return literal != nullptr ? literal->type : maker->outputs[output].type; }
  };

  explicit Constants(std::shared_ptr<Weights> weights) : weights_(std::move(weights)) {}

  // A name keeps its first meaning, and an op sees only earlier names, so no constant can depend on itself.
  void add(const Operation& operation) {
    if (operation.type != "const") {
      std::map<std::string, Source>& parameters = parameters_[&operation];
      for (const auto& [name, constant] : operation.attributes) {
        if (name != "name") parameters[name] = {.literal = &constant};
      }
      for (const auto& [name, arguments] : operation.inputs) {
        if (const auto source = arguments.empty() ? std::nullopt : find(arguments.front()))
          parameters[name] = *source;
      }
    }
    for (std::size_t output = 0; output < operation.outputs.size(); ++output) {
      const Constant* value = operation.attribute("val");
      if (operation.type == "const" && value == nullptr) continue;
      add(operation.outputs[output].name, operation.type == "const"
                                              ? Source{.literal = value}
                                              : Source{.maker = &operation, .output = output});
    }
  }

  void add(const std::string& name, Source source) { sources_.emplace(name, source); }

  std::optional<Source> find(const Argument& argument) const {
    if (const auto* literal = std::get_if<Constant>(&argument)) return Source{.literal = literal};
    const auto found = sources_.find(std::get<std::string>(argument));
    return found == sources_.end() ? std::nullopt : std::optional(found->second);
  }

  Tensor value_of(const Source& source, int depth = 0) const {
    if (source.literal != nullptr) return weights_->load(*source.literal);
    if (depth > max_nesting)
      throw Error(ErrorCode::invalid_model, "A weight is compressed too many times over.");
    const std::map<std::string, Source>& parameters = parameters_.at(source.maker);
    return decompress(*source.maker, source.output, [&](const std::string& name) {
      return parameters.contains(name) ? std::optional(value_of(parameters.at(name), depth + 1))
                                       : std::nullopt;
    });
  }

  // Fills in how the weight is stored. A weight whose file is missing gets no digest.
  void describe(const Source& source, OpWeight& weight, int depth = 0) const {
    boost::hash_combine(weight.layout, source.type().element);
    boost::hash_combine(weight.layout, source.type().shape.value_or(Shape()));
    if (source.literal != nullptr) {
      try {
        boost::hash_combine(weight.digest,
                            std::hash<std::string_view>()(weights_->stored_bytes(*source.literal)));
      } catch (const Error&) {
        weight.digest = 0;
      }
      return;
    }
    const std::map<std::string, Source>& parameters = parameters_.at(source.maker);
    const auto type_of = [&](const std::string& name) {
      return parameters.contains(name) ? &parameters.at(name).type() : nullptr;
    };
    for (const std::string& name : compressions_of(*source.maker, type_of)) {
      if (weight.storage.find(name) == std::string::npos)
        weight.storage += (weight.storage.empty() ? "" : " and ") + name;
    }
    // Compression is applied at most three times over: pruning, a palette, and quantizing that palette.
    constexpr int deepest = 3;
    for (const auto& [name, parameter] : parameters) {
      if (depth < deepest) describe(parameter, weight, depth + 1);
    }
  }

 private:
  std::shared_ptr<Weights> weights_;
  std::unordered_map<std::string, Source> sources_;
  std::unordered_map<const Operation*, std::map<std::string, Source>> parameters_;
};

bool is_always_learned(const std::string& type, const std::string& parameter) {
  return parameter.starts_with("weight") || parameter.starts_with("bias") ||
         (type.ends_with("_norm") && is_among(parameter, {"gamma", "beta", "mean", "variance"}));
}

std::string shapes_text_of(const std::vector<Variable>& variables) {
  std::vector<std::string> shapes;
  shapes.reserve(variables.size());
  for (const Variable& variable : variables) {
    shapes.push_back(variable.type.shape ? fmt::to_string(*variable.type.shape) : "any shape");
  }
  return fmt::to_string(fmt::join(shapes, " and "));
}

class FunctionReader {
 public:
  // Each node gets the stage and the function of `place`.
  FunctionReader(std::shared_ptr<Constants> constants, const OpNode& place, OpGraph& graph)
      : constants_(std::move(constants)), place_(place), graph_(graph) {}

  // `stage_outputs` links the stages of a pipeline, by the names of the values that pass between them.
  void read(const Block& body, std::unordered_map<std::string, std::size_t>& stage_outputs) {
    for (const Variable& input : body.inputs) {
      OpNode node = new_node(input.name, "input");
      node.is_op = false;
      if (!place_.stage.empty() && stage_outputs.contains(input.name))
        node.inputs = {stage_outputs.at(input.name)};
      add_node(std::move(node), {input});
    }
    for_each_operation(body, [this](const Operation& operation) { add_operation(operation); });
    for (const std::string& name : body.outputs) {
      OpNode node = new_node(name, "output");
      node.is_op = false;
      add_argument(node, "x", name);
      stage_outputs[name] = graph_.nodes.size();
      add_node(std::move(node), {});
    }
  }

 private:
  struct Value {
    std::size_t node = 0;
    DataType type = DataType::unknown;
  };

  OpNode new_node(const std::string& name, const std::string& type) const {
    return {.name = name, .type = type, .stage = place_.stage, .function = place_.function};
  }

  void add_node(OpNode node, const std::vector<Variable>& outputs) {
    for (const Variable& output : outputs) {
      values_[output.name] = {.node = graph_.nodes.size(), .type = output.type.element};
    }
    graph_.nodes.push_back(std::move(node));
  }

  void add_operation(const Operation& operation) {
    if (operation.is_constant()) {
      constants_->add(operation);
      return;
    }
    if (passes_through(operation)) return;
    OpNode node = new_node(operation.name(), operation.type);
    node.output_shape = shapes_text_of(operation.outputs);
    if (!operation.outputs.empty()) node.precision = name_of(operation.outputs.front().type.element);
    for (const auto& [parameter, arguments] : operation.inputs) {
      // The precision already says what these do.
      if (is_among(parameter, {"dtype", "output_dtype"})) continue;
      for (std::size_t place = 0; place < arguments.size(); ++place) {
        add_argument(node, place == 0 ? parameter : fmt::format("{}[{}]", parameter, place),
                     arguments[place]);
      }
    }
    std::vector<Variable> made = operation.outputs;
    for (const Block& block : operation.blocks) {
      std::ranges::copy(block.inputs, std::back_inserter(made));
    }
    add_node(std::move(node), made);
  }

  // Treats an identity, or a cast that only changes the precision, as another name for its input.
  bool passes_through(const Operation& operation) {
    const auto argument = operation.inputs.find("x");
    if (!is_among(operation.type, {"cast", "identity"}) || argument == operation.inputs.end() ||
        argument->second.size() != 1 || operation.outputs.size() != 1)
      return false;
    const Variable& output = operation.outputs.front();
    if (const auto constant = constants_->find(argument->second.front())) {
      constants_->add(output.name, *constant);
      return true;
    }
    const auto input = values_.find(std::get<std::string>(argument->second.front()));
    if (input == values_.end()) return false;
    const Value from = input->second;
    const DataType to = output.type.element;
    if (is_floating(from.type) != is_floating(to) ||
        (from.type == DataType::boolean) != (to == DataType::boolean))
      return false;
    values_[output.name] = {.node = from.node, .type = to};
    graph_.casts += operation.type == "cast" ? 1 : 0;
    return true;
  }

  void add_argument(OpNode& node, const std::string& parameter, const Argument& argument) {
    const std::optional<Constants::Source> source = constants_->find(argument);
    if (!source) {
      const auto value = values_.find(std::get<std::string>(argument));
      if (value != values_.end()) node.inputs.push_back(value->second.node);
      return;
    }
    if (const std::optional<OpSetting> order =
            parameter == "perm" ? as_a_permutation(*source) : std::nullopt) {
      node.settings[parameter] = *order;
      return;
    }
    // An unrolled loop uses one weight many times, and it is read only once.
    const auto [known, is_new] = read_.try_emplace({source->literal, source->maker, source->output});
    if (is_new)
      known->second =
          read_constant(*source, is_always_learned(node.type, parameter) || node.type == "gather");
    if (const auto* setting = std::get_if<OpSetting>(&known->second)) {
      node.settings[parameter] = *setting;
    } else {
      OpWeight& weight = node.weights.emplace_back(std::get<OpWeight>(known->second));
      weight.parameter = parameter;
      weight.is_surely_learned =
          is_always_learned(node.type, parameter) || is_among(node.type, {"matmul", "einsum"});
    }
  }

  // coremltools counts an axis from either end, and changes its choice when it compresses a model.
  std::optional<OpSetting> as_a_permutation(const Constants::Source& source) const try {
    if (source.literal == nullptr || source.type().element != DataType::int32) return std::nullopt;
    std::vector<std::int64_t> axes = constants_->value_of(source).integers();
    for (std::int64_t& axis : axes) {
      if (axis < 0) axis += std::ssize(axes);
    }
    return setting_of(Tensor::of_integers({std::ssize(axes)}, axes));
  } catch (const Error&) {
    return std::nullopt;
  }

  std::optional<OpSetting> as_a_setting(const Constant& constant, bool is_learned) const try {
    if (const auto* words = std::get_if<std::vector<std::string>>(&constant.content)) {
      constexpr std::size_t most_shown = 8;
      return OpSetting{.text = words->size() > most_shown ? fmt::format("{} strings", words->size())
                                                          : fmt::format("{:?}", fmt::join(*words, ", ")),
                       .rounded = boost::hash_value(*words)};
    }
    if (std::holds_alternative<std::monostate>(constant.content)) return OpSetting();
    if (is_learned && is_floating(constant.type.element)) return std::nullopt;
    const Tensor values = constants_->value_of({.literal = &constant});
    return looks_learned(values) ? std::nullopt : std::optional(setting_of(values));
  } catch (const Error&) {
    // The constant is in a weight file that is missing, so it counts as a weight that cannot be compared.
    return std::nullopt;
  }

  std::variant<OpSetting, OpWeight> read_constant(const Constants::Source& source, bool is_learned) const {
    if (source.literal != nullptr) {
      if (std::optional<OpSetting> setting = as_a_setting(*source.literal, is_learned)) return *setting;
    }
    OpWeight weight{.shape = source.type().shape.value_or(Shape()), .load = [constants = constants_, source] {
                      return constants->value_of(source).floats();
                    }};
    constants_->describe(source, weight);
    weight.is_compressed = !weight.storage.empty();
    if (!weight.is_compressed) weight.storage = name_of(source.type().element);
    return weight;
  }

  std::shared_ptr<Constants> constants_;
  const OpNode& place_;
  OpGraph& graph_;
  std::unordered_map<std::string, Value> values_;
  std::map<std::tuple<const Constant*, const Operation*, std::size_t>, std::variant<OpSetting, OpWeight>>
      read_;
};

}  // namespace

std::optional<OpGraph> graph_of_program(const CoreMlModel& model) {
  OpGraph graph;
  bool is_whole = true;
  std::unordered_map<std::string, std::size_t> stage_outputs;
  for_each_stage(model, [&](const CoreMlModel& stage, const std::string& stage_name) {
    if (const std::optional<BoxSuppression>& boxes = stage.suppression) {
      const std::array numbers = {boxes->iou_threshold, boxes->confidence_threshold,
                                  boxes->per_class ? 1.0 : 0.0};
      graph.nodes.push_back(
          {.name = boxes->confidence_output,
           .type = stage.description.type,
           .stage = stage_name,
           .settings = {{"thresholds", setting_of(Tensor::of_numbers(DataType::float32, {3}, numbers))}}});
      return;
    }
    is_whole = is_whole && stage.program;
    if (!stage.program) return;
    const auto weights = std::make_shared<Weights>(stage.directory);
    const std::string usual = stage.description.default_function.value_or("main");
    for (const auto& [name, function] : stage.program->functions) {
      const OpNode place{.stage = stage_name, .function = name == usual ? "" : name};
      FunctionReader(std::make_shared<Constants>(weights), place, graph).read(function.body, stage_outputs);
    }
  });
  return is_whole ? std::optional(std::move(graph)) : std::nullopt;
}

}  // namespace aneprof
