#include "core/engines/onnxruntime/lowering/box_selection.hpp"

#include <limits>

namespace aneprof {

Term select_boxes(Emitter& emitter, const Term& boxes, const Term& scores, const BoxRules& rules) {
  const Term excluded = emitter.scalar(-std::numeric_limits<double>::infinity());
  const Term best = scores.reduce("ReduceMax", {1}, false);
  Term by_class = best.compare("GreaterOrEqual", rules.least_score).choose(best, excluded).unsqueeze({0});
  if (rules.per_class) {
    const Term best_class = scores.apply_as(DataType::int64, "ArgMax", {}, {{"axis", 1}, {"keepdims", 0}});
    by_class = scores.size(1).ramp().unsqueeze({1}).compare("Equal", best_class).choose(by_class, excluded);
  }
  const Term selections = boxes.unsqueeze({0}).apply_as(
      DataType::int64, "NonMaxSuppression",
      {by_class.unsqueeze({0}), emitter.list({rules.most_boxes}), rules.iou_threshold,
       emitter.scalar(std::numeric_limits<float>::lowest())},
      {{"center_point_box", 1}});
  // NonMaxSuppression returns the boxes grouped by class, so they are sorted by score below.
  const Term kept = selections.gather(emitter.scalar(2, DataType::int64), 1);
  const Term count = kept.size(0).apply("Min", {emitter.list({rules.most_boxes})});
  return kept.gather(
      emitter.node("TopK", {best.gather(kept), count}, {}, {best.type(), DataType::int64}).back());
}

Term padded_to(Emitter& emitter, const Term& rows, std::int64_t least, double filling) {
  const Term missing = (emitter.list({least}) - rows.size(0)).at_least(0);
  return concat({rows, rows.literal(filling).expand(concat({missing, rows.shape(1)}))});
}

}  // namespace aneprof
