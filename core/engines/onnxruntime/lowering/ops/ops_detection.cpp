#include <limits>

#include "core/engines/onnxruntime/lowering/box_selection.hpp"
#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

// The dictionary becomes the vector of its values, and a label that is text becomes its index.
Lowered classify(OpContext& op) {
  const Term probabilities = op.input("probabilities").reshape(Integers{-1});
  const Term best = probabilities.apply_as(DataType::int64, "ArgMax", {}, {{"keepdims", 0}});
  return std::vector{
      op.type("classes").element == DataType::string ? best : op.indices("classes").gather(best),
      probabilities};
}

// From iOS 17 the boxes are along the last axis, and there is no score threshold and no count.
Lowered non_maximum_suppression(OpContext& op) {
  op.require_rank("boxes", 3, 3);
  constexpr std::int64_t largest_batch = 1024;
  const std::int64_t batch = op.shape("boxes").front();
  if (batch < 1 || batch > largest_batch) throw UnsupportedUse("with a flexible or very large batch");
  const bool has_boxes_last = !op.has("score_threshold");
  const auto turned = [&](const Term& term) { return has_boxes_last ? term.transpose({0, 2, 1}) : term; };
  const BoxRules rules{
      .iou_threshold = op.scalar(op.number("iou_threshold")),
      .least_score = op.scalar(op.number("score_threshold", std::numeric_limits<float>::lowest())),
      .per_class = op.flag("per_class_suppression"),
      .most_boxes = op.positive("max_boxes")};
  const std::vector<Term> boxes = turned(op.input("boxes")).split(batch, 0);
  const std::vector<Term> scores = turned(op.input("scores")).split(batch, 0);

  std::vector<std::vector<Term>> results(4);
  for (std::int64_t item = 0; item < batch; ++item) {
    const Term own_boxes = boxes[item].squeeze({0});
    const Term own_scores = scores[item].squeeze({0});
    const Term kept = select_boxes(op, own_boxes, own_scores, rules);
    results[0].push_back(padded_to(op, own_boxes.gather(kept), rules.most_boxes).unsqueeze({0}));
    results[1].push_back(padded_to(op, own_scores.gather(kept), rules.most_boxes).unsqueeze({0}));
    results[2].push_back(padded_to(op, kept, rules.most_boxes, -1).unsqueeze({0}));
    results[3].push_back(kept.size(0));
  }
  return std::vector{turned(concat(results[0])), turned(concat(results[1])), concat(results[2]),
                     concat(results[3])};
}

}  // namespace

OpTable detection_ops() {
  return {{"classify", classify}, {"non_maximum_suppression", non_maximum_suppression}};
}

}  // namespace aneprof
