#include "core/engines/onnxruntime/lowering/lowering.hpp"

#include <fmt/ranges.h>

#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

const OpTable& all_ops() {
  static const OpTable table = [] {
    OpTable merged;
    for (const auto family :
         {elementwise_ops, layer_ops, layout_ops, recurrent_ops, reduction_ops, slicing_ops}) {
      merged.merge(family());
    }
    return merged;
  }();
  return table;
}

// The ops that cannot be lowered, grouped by type and reason.
class Obstacles {
 public:
  void add(const Operation& operation, const std::string& reason) {
    names_[reason.empty() ? operation.type : operation.type + " " + reason].push_back(operation.name());
  }

  void throw_if_any() const {
    if (names_.empty()) return;
    std::vector<std::string> groups;
    groups.reserve(names_.size());
    for (const auto& [kind, names] : names_) {
      groups.push_back(names.size() == 1
                           ? fmt::format("{} ({:?})", kind, names.front())
                           : fmt::format("{} ({} ops, first {:?})", kind, names.size(), names.front()));
    }
    throw Error(
        ErrorCode::unsupported_ops,
        "The onnxruntime engine cannot run these ops: {}. Profile an .onnx export of the model instead.",
        fmt::join(groups, "; "));
  }

 private:
  std::map<std::string, std::vector<std::string>> names_;
};

// With an obstacle the outputs get no values, and the model is never saved.
std::vector<Value> lower_operation(const Operation& operation, Scope& scope, Obstacles& obstacles) {
  const auto lowering = all_ops().find(operation.type);
  if (lowering == all_ops().end()) {
    obstacles.add(operation, "");
    for (const Block& block : operation.blocks) {
      for_each_operation(block, [&](const Operation& nested) {
        if (nested.type != "const" && !all_ops().contains(nested.type)) obstacles.add(nested, "");
      });
    }
    return {};
  }
  try {
    OpContext context(operation, scope);
    return lowering->second(context).values;
  } catch (const UnsupportedUse& use) {
    obstacles.add(operation, use.what());
    return {};
  }
}

}  // namespace

void lower_to_onnx(const Function& function, Weights& weights, const std::filesystem::path& onnx_path) {
  OnnxBuilder builder(onnx_path);
  Scope scope(builder, weights);
  for (const Variable& input : function.body.inputs) {
    builder.add_input(input.name, lowered_type(input.type.element), input.type.shape);
    scope.define(input, input.name);
  }

  Obstacles obstacles;
  for (const Operation& operation : function.body.operations) {
    if (operation.type == "const") {
      scope.define_constant(operation);
      continue;
    }
    std::vector<Value> values = lower_operation(operation, scope, obstacles);
    values.resize(operation.outputs.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
      scope.define(operation.outputs[index], values[index]);
    }
  }
  obstacles.throw_if_any();

  for (const std::string& output : function.body.outputs) {
    const Value value = scope.value_of(output);
    if (value != output) builder.add_node("Identity", {value}, {output}, {});
    builder.add_output(output, lowered_type(scope.type_of(output).element));
  }
  builder.save();
}

std::string operation_of_lowered_value(const std::string& value) {
  return value.substr(0, value.rfind(value_number_separator));
}

}  // namespace aneprof
