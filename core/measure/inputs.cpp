#include "core/measure/inputs.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "core/measure/input_plan.hpp"

namespace aneprof {
namespace {

// Avoids the standard distributions, because C++ specifies a generator's output but not a distribution's.
Tensor random_tensor(const InputPlan& plan, std::int64_t seed, std::int64_t position) {
  std::seed_seq seeds{seed, position};
  std::mt19937_64 generator(seeds);
  const bool whole = plan.is_whole || !is_floating(plan.type);
  return Tensor::generate(plan.type, plan.shape, [&] {
    const double fraction = static_cast<double>(generator() >> 11) * 0x1p-53;
    if (!whole) return std::lerp(plan.low, plan.high, fraction);
    return std::min(std::floor(std::lerp(plan.low, plan.high + 1, fraction)), plan.high);
  });
}

}  // namespace

Inputs make_inputs(const LaunchRequest& request, const Engine& engine) {
  Inputs inputs;
  // Omitted inputs are counted too, so that each input gets the same values on every engine.
  std::int64_t position = -1;
  for (InputPlan& plan : plan_inputs(request)) {
    ++position;
    if (plan.may_be_left_out && engine.has_defaults_for_optional_inputs()) continue;
    inputs.summaries.push_back({.name = plan.name,
                                .dtype = name_of(plan.type),
                                .shape = plan.shape,
                                .source = plan.origin,
                                .role = plan.role});
    if (!plan.file && !plan.text) inputs.summaries.back().range = std::vector{plan.low, plan.high};
    if (plan.text) {
      inputs.values.texts[plan.name] = *plan.text;
      continue;
    }
    if (plan.shape_is_assumed) {
      inputs.warnings.push_back(make_warning(
          WarningCode::assumed_shape,
          fmt::format(
              "The model leaves the shape of {:?} open, so {} was used. Set it with `shapes` or --shape.",
              plan.name, plan.shape)));
    }
    Tensor tensor =
        plan.file ? std::move(*plan.file) : random_tensor(plan, request.job.seed.value_or(0), position);
    inputs.values.tensors.push_back({.name = plan.name, .tensor = std::move(tensor)});
  }
  return inputs;
}

}  // namespace aneprof
