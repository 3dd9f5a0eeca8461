#pragma once

#include "core/documents/result.hpp"

namespace aneprof {

// Selects the bulky parts of a result, which are always stored but are served only on request.
struct ResultDetail {
  bool ops = false;
  bool samples = false;
};

JobResult with_detail(JobResult result, ResultDetail detail);

}  // namespace aneprof
