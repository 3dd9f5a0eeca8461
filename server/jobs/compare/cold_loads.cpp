#include "server/jobs/compare/cold_loads.hpp"

#include <algorithm>

#include "core/stats/summary.hpp"

namespace aneprof {

double ColdLoads::load(std::size_t side, Measurement& measurement, LaunchNumber which) {
  std::unique_ptr<ModelUnderTest>& model = models_.at(side);
  if (!model) {
    model = side == base_side ? std::make_unique<ModelUnderTest>(plan_.base_request, plan_.base, true, run_)
                              : std::make_unique<ModelUnderTest>(job_.request, job_.model, true, run_);
  }
  Measurement cold = model->begin(measurement.compute_units);
  model->load_cold(*model->stage(cold), cold, which);
  // Each cold load leaves a compiled copy of the model in the system's cache.
  run_.engines.sweep();
  measurement.cold = cold.cold;
  measurement.cold_compile_ms = cold.cold_compile_ms;
  measurement.unmeasured.erase(name_of(Metric::cold_compile_ms));
  return cold.cold_compile_ms.value();
}

Sampler ColdLoads::sampler(std::array<PairSide, 2>& sides) {
  return [this, &sides, times = std::array<std::vector<double>, 2>()](int pairs) mutable {
    auto& [before, after] = times;
    while (std::ssize(after) < pairs) {
      const LaunchNumber which{.number = static_cast<int>(after.size()) + 1, .count = pairs};
      const std::size_t first = after.size() % 2;
      for (const std::size_t side : {first, 1 - first}) {
        Measurement& measurement = sides.at(side).measurement;
        times.at(side).push_back(load(side, measurement, which));
        measurement.cold_compile_ms = median(times.at(side));
      }
    }
    std::vector<double> ratios;
    std::ranges::transform(after, before, std::back_inserter(ratios), std::divides());
    return std::vector<MetricEvidence>{{.compute_units = sides[candidate_side].measurement.compute_units,
                                        .metric = Metric::cold_compile_ms,
                                        .base = median(before),
                                        .candidate = median(after),
                                        .estimate = RatioEstimate::of_pairs(ratios)}};
  };
}

}  // namespace aneprof
