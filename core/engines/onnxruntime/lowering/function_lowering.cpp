#include "core/engines/onnxruntime/lowering/function_lowering.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/engines/onnxruntime/lowering/ops.hpp"
#include "core/model/graph/decompress.hpp"

namespace aneprof {
namespace {

bool is_known_constant(const Operation& operation) {
  static const std::vector<std::string> compressed = decompressed_op_types();
  return operation.type == "const" || std::ranges::find(compressed, operation.type) != compressed.end();
}

class BlockLowering {
 public:
  BlockLowering(const std::string& stage, Scope& scope, ModelLowering& model)
      : stage_(stage), scope_(scope), model_(model) {}

  void lower(const Block& block) {
    for (const Operation& operation : block.operations) {
      if (is_known_constant(operation)) {
        scope_.define_constant(operation);
      } else if (const Lowering* lowering = find_lowering(operation.type)) {
        lower(operation, *lowering);
      } else {
        give_up(operation, "");
      }
    }
  }

 private:
  void lower(const Operation& operation, const Lowering& lowering) try {
    OpContext context(
        operation, stage_, scope_, model_.builder, model_.probes,
        [this](const Block& nested) { lower(nested); }, model_.float16_values != Float16Values::widened);
    const std::vector<Term> results = lowering(context).terms;
    if (results.size() < operation.outputs.size()) context.refuse_as_malformed("has too many outputs");
    for (const Probe& probe : model_.probes.planned_for(stage_, operation)) {
      model_.probes.add(
          {.stage = stage_, .op_name = operation.name(), .op_type = operation.type, .probe = probe},
          measure(probe, context, results));
    }
    for (std::size_t index = 0; index < operation.outputs.size(); ++index) {
      const Variable& output = operation.outputs[index];
      scope_.define(output, as_declared(results[index], output.type.element).value());
    }
  } catch (const UnsupportedUse& use) {
    give_up(operation, use.what());
  }

  static Term measure(const Probe& probe, OpContext& context, const std::vector<Term>& results) {
    if (probe.statistic == Statistic::infinite_half)
      return context.scalar(context.is_infinite_half(probe.parameter) ? 1 : 0).unsqueeze({0});
    return statistic_of(probe.parameter.empty() ? results.at(0) : context.input(probe.parameter),
                        probe.statistic);
  }

  Term as_declared(const Term& result, DataType type) const {
    const Term lowered = result.cast(lowered_type(type));
    const bool rounds = model_.float16_values == Float16Values::all_rounded
                            ? is_floating(type)
                            : type == DataType::float16 && model_.float16_values == Float16Values::rounded;
    return rounds ? lowered.cast(DataType::float16).cast(DataType::float32) : lowered;
  }

  // Records the op as unsupported. Its outputs get empty values, which is safe as the model is never saved.
  void give_up(const Operation& operation, const std::string& reason) {
    model_.obstacles.add(operation, reason);
    for (const Block& block : operation.blocks) {
      for_each_operation(block, [&](const Operation& nested) {
        if (!is_known_constant(nested) && find_lowering(nested.type) == nullptr)
          model_.obstacles.add(nested, "");
      });
    }
    for (const Variable& output : operation.outputs) {
      scope_.define(output, "");
    }
  }

  const std::string& stage_;
  Scope& scope_;
  ModelLowering& model_;
};

}  // namespace

void Obstacles::add(const Operation& operation, const std::string& reason) {
  names_[reason.empty() ? operation.type : operation.type + " " + reason].push_back(operation.name());
}

void Obstacles::throw_if_any() const {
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

void lower_block(const Block& block, const std::string& stage, Scope& scope, ModelLowering& model) {
  BlockLowering(stage, scope, model).lower(block);
}

}  // namespace aneprof
