#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

Attributes seeded(OpContext& op, Attributes attributes) {
  if (op.integer("seed", -1) >= 0) attributes["seed"] = op.real("seed");
  return attributes;
}

Term draw(OpContext& op, const char* name, const Attributes& attributes) {
  return op.scalar(0).expand(op.indices("shape")).apply(name, {}, seeded(op, attributes));
}

Lowered random_bernoulli(OpContext& op) {
  return draw(op, "RandomUniformLike", {}).compare("Less", op.scalar(op.number("prob", 0.5)));
}

Lowered random_normal(OpContext& op) {
  return draw(op, "RandomNormalLike", {{"mean", op.real("mean")}, {"scale", op.real("stddev", 1)}});
}

Lowered random_uniform(OpContext& op) {
  return draw(op, "RandomUniformLike", {{"low", op.real("low")}, {"high", op.real("high", 1)}});
}

Lowered random_categorical(OpContext& op) {
  const Term x = op.input("x");
  const Term logits = op.choice("mode", {"logits", "probs"}) == "probs" ? x.apply("Log") : x;
  const Term rows = logits.apply("Flatten", {}, {{"axis", -1}});
  const Term samples =
      rows.apply_as(DataType::int32, "Multinomial", {}, seeded(op, {{"sample_size", op.positive("size")}}));
  return samples.reshape(concat({x.shape(0, -1), op.list({op.positive("size")})}));
}

}  // namespace

OpTable random_ops() {
  return {{"random_bernoulli", random_bernoulli},
          {"random_categorical", random_categorical},
          {"random_normal", random_normal},
          {"random_uniform", random_uniform}};
}

}  // namespace aneprof
