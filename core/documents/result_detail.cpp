#include "core/documents/result_detail.hpp"

#include <vector>

namespace aneprof {
namespace {

void trim(std::vector<Measurement>& measurements, ResultDetail detail) {
  for (Measurement& measurement : measurements) {
    if (!detail.ops) measurement.operations.reset();
    for (LaunchRecord& launch : measurement.launches) {
      if (!detail.samples) launch.predict_ms.reset();
    }
  }
}

}  // namespace

JobResult with_detail(JobResult result, ResultDetail detail) {
  trim(result.measurements, detail);
  if (result.base_measurements) trim(*result.base_measurements, detail);
  if (std::optional<UpperBound>& upper = result.upper_bound) {
    trim(upper->measurements, detail);
    if (upper->base_measurements) trim(*upper->base_measurements, detail);
  }
  if (result.fallback && !detail.ops) result.fallback->operations.reset();
  return result;
}

}  // namespace aneprof
