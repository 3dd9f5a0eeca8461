#include "core/engines/onnxruntime/lowering/function_lowering.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "core/engines/onnxruntime/lowering/ops.hpp"
#include "core/model/graph/decompress.hpp"

namespace aneprof {
namespace {

bool is_known_constant(const Operation& operation) {
  static const std::vector<std::string> compressed = decompressed_op_types();
  return operation.type == "const" || std::ranges::find(compressed, operation.type) != compressed.end();
}

// Ignores values that are infinite in float32 too, such as a mask's, because they are not overflows.
Term largest_finite_magnitude(const Term& term) {
  const Term magnitudes = term.apply("Abs").reshape(Integers{-1});
  return magnitudes.compare("Less", term.literal(std::numeric_limits<double>::infinity()))
      .choose(magnitudes, term.literal(0))
      .reduce("ReduceMax", {}, true);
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
        operation, stage_, scope_, model_.builder, [this](const Block& nested) { lower(nested); },
        model_.float16_values == Float16Values::rounded);
    const std::vector<Term> results = lowering(context).terms;
    if (is_probed() && operation.type == "mul" &&
        (context.is_infinite_half("x") || context.is_infinite_half("y"))) {
      add_probe(operation, context.scalar(std::numeric_limits<float>::max()).unsqueeze({0})).infinite_factor =
          true;
    }
    if (results.size() < operation.outputs.size()) context.refuse_as_malformed("has too many outputs");
    for (std::size_t index = 0; index < operation.outputs.size(); ++index) {
      const Variable& output = operation.outputs[index];
      scope_.define(output, as_declared(results[index], output.type.element, operation).value());
    }
  } catch (const UnsupportedUse& use) {
    give_up(operation, use.what());
  }

  Term as_declared(const Term& result, DataType type, const Operation& maker) {
    Term lowered = result.cast(lowered_type(type));
    if (type != DataType::float16) return lowered;
    if (model_.float16_values == Float16Values::rounded)
      return lowered.cast(DataType::float16).cast(DataType::float32);
    if (is_probed()) add_probe(maker, largest_finite_magnitude(lowered));
    return lowered;
  }

  // Values in a nested block are not probed, because only the block's results are visible outside it.
  bool is_probed() const { return model_.float16_values == Float16Values::probed && !scope_.is_in_block(); }

  Overflow& add_probe(const Operation& maker, const Term& peak) {
    Overflow source{.name = maker.name(), .type = maker.type};
    if (!stage_.empty()) source.stage = stage_;
    return model_.probes.emplace_back(Probe{.source = std::move(source), .peak = peak.value()}).source;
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
