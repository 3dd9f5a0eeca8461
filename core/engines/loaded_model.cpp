#include "core/engines/loaded_model.hpp"

#include "core/system/stopwatch.hpp"

namespace aneprof {

double LoadedModel::time_prediction() {
  const Stopwatch elapsed;
  predict();
  return elapsed.milliseconds();
}

std::vector<double> LoadedModel::time_loop(const LoopPlan& plan) {
  std::vector<double> samples;
  samples.reserve(plan.most);
  const Stopwatch warming;
  for (std::int64_t done = 0; done < plan.warmup_iterations || warming.seconds() < plan.warmup_s; ++done) {
    predict();
  }
  const Stopwatch timing;
  while (std::ssize(samples) < plan.least ||
         (std::ssize(samples) < plan.most && timing.seconds() < plan.budget_s)) {
    samples.push_back(time_prediction());
  }
  return samples;
}

}  // namespace aneprof
