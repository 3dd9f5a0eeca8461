#include "core/documents/result_detail.hpp"

namespace aneprof {

JobResult with_detail(JobResult result, ResultDetail detail) {
  for (Measurement& measurement : result.measurements) {
    if (!detail.ops) measurement.operations.reset();
    for (LaunchRecord& launch : measurement.launches) {
      if (!detail.samples) launch.predict_ms.reset();
    }
  }
  if (result.fallback && !detail.ops) result.fallback->operations.reset();
  return result;
}

}  // namespace aneprof
