#pragma once

#include "core/engines/onnxruntime/lowering/emitter.hpp"

namespace aneprof {

struct BoxRules {
  // Both thresholds are scalars.
  Term iou_threshold;
  Term least_score;
  // If this is true, a box suppresses only the boxes that have the same best class.
  bool per_class = false;
  std::int64_t most_boxes = INT32_MAX;
};

// Returns the indices of the boxes that survive suppression, best first. `boxes` is [N, 4], as centres and
// sizes, and `scores` is [N, classes].
Term select_boxes(Emitter& emitter, const Term& boxes, const Term& scores, const BoxRules& rules);

// Appends rows of `filling` until the tensor has at least `least` rows.
Term padded_to(Emitter& emitter, const Term& rows, std::int64_t least, double filling = 0);

}  // namespace aneprof
