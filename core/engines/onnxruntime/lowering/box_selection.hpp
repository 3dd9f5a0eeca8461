#pragma once

#include "core/engines/onnxruntime/lowering/emitter.hpp"

namespace aneprof {

struct BoxRules {
  // Scalars.
  Term iou_threshold;
  Term least_score;
  // Whether a box suppresses only those whose best class is its own.
  bool per_class = false;
  std::int64_t most_boxes = INT32_MAX;
};

// The indices of the boxes that survive, best first. `boxes` is [N, 4], as centres and sizes, and `scores`
// [N, classes].
Term select_boxes(Emitter& emitter, const Term& boxes, const Term& scores, const BoxRules& rules);

// With rows of `filling` at the end, if it has fewer than `least`.
Term padded_to(Emitter& emitter, const Term& rows, std::int64_t least, double filling = 0);

}  // namespace aneprof
