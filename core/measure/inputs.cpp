#include "core/measure/inputs.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "core/measure/input_plan.hpp"
#include "core/measure/shared_inputs.hpp"

namespace aneprof {
namespace {

constexpr std::size_t made_up_samples = 4;
constexpr std::size_t first_padded_sample = 2;

// Avoids the standard distributions, because C++ specifies a generator's output but not a distribution's.
Tensor random_tensor(const InputPlan& plan, std::int64_t seed, std::size_t sample) {
  std::seed_seq seeds{seed, plan.stream + static_cast<std::int64_t>(sample << 16U)};
  std::mt19937_64 generator(seeds);
  const bool whole = plan.is_whole || !is_floating(plan.type);
  return Tensor::generate(plan.type, plan.shape, [&] {
    const double fraction = static_cast<double>(generator() >> 11) * 0x1p-53;
    const double value = std::lerp(plan.low, plan.high, fraction);
    if (!whole) return plan.rounds_to_half ? double{rounded_to_half(static_cast<float>(value))} : value;
    return std::min(std::floor(std::lerp(plan.low, plan.high + 1, fraction)), plan.high);
  });
}

// Returns the signatures of the request's model and of its partner, or else the model's twice.
std::array<Signature, 2> both_signatures(const LaunchRequest& request) {
  const Signature own = signature_of(request.model, request.job.function);
  return {own, request.partner ? signature_of(request.partner->model, request.partner->job.function) : own};
}

// A cache is read only if the position moves on. A length would have to move with it, in a way unknown.
bool can_move_on(const Signature& signature) {
  return !signature.states.empty() && std::ranges::none_of(signature.inputs, [](const Feature& input) {
    return input.values && input.values->role == InputRole::length;
  });
}

bool can_be_padded(const InputPlan& plan) {
  return (plan.role == InputRole::mask || plan.role == InputRole::additive_mask) && !plan.is_lone &&
         !plan.shape.empty() && plan.shape.back() > 1;
}

// Hides the last or the first `1 / parts` of each row, as a tokenizer pads a short text.
Tensor padded_mask(const InputPlan& plan, std::int64_t parts, bool hides_the_start = false) {
  // This penalty removes a score from a softmax, and still fits in float16.
  constexpr double penalty = -1e4;
  const double hidden = plan.role == InputRole::mask ? 1 - plan.low : penalty;
  const std::int64_t width = plan.shape.back();
  const std::int64_t shown = width - std::max<std::int64_t>(width / parts, 1);
  std::int64_t index = 0;
  return Tensor::generate(plan.type, plan.shape, [&] {
    const std::int64_t place = index++ % width;
    return (hides_the_start ? width - 1 - place : place) < shown ? plan.low : hidden;
  });
}

}  // namespace

Inputs make_inputs(const LaunchRequest& request, const Engine& engine) {
  Inputs inputs;
  SharedInputs shared = plan_shared_inputs(request);
  for (InputPlan& plan : shared.plans) {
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
      inputs.warnings.push_back(
          make_warning(WarningCode::assumed_shape,
                       fmt::format("The model leaves the shape of {:?} open, so {} was used. "
                                   "To choose another, give its shape with `shapes` (--shape).",
                                   plan.name, plan.shape)));
    }
    Tensor tensor = plan.file ? std::move(*plan.file) : random_tensor(plan, request.job.seed.value_or(0), 0);
    inputs.values.tensors.push_back({.name = plan.name, .tensor = std::move(tensor)});
  }
  return inputs;
}

std::size_t count_samples(const LaunchRequest& request) {
  if (!request.sample_inputs.empty()) return request.sample_inputs.size();
  const auto [own, other] = both_signatures(request);
  // If only one side remembers, the two can agree only on the first step.
  if (own.states.empty() != other.states.empty()) return 1;
  const bool can_vary = std::ranges::any_of(plan_shared_inputs(request).plans, [](const InputPlan& plan) {
    return !plan.file && !plan.text && (plan.low < plan.high || can_be_padded(plan));
  });
  return can_vary || !own.states.empty() ? made_up_samples : 1;
}

// Optional inputs are supplied too, because only some engines have defaults for them.
Sample make_sample(const LaunchRequest& request, std::size_t index) {
  const bool is_real = !request.sample_inputs.empty();
  SharedInputs shared =
      plan_shared_inputs(request, is_real ? request.sample_inputs.at(index) : TensorFiles());
  const bool moves_on = std::ranges::all_of(both_signatures(request), can_move_on);
  Sample sample{.obstacle = std::move(shared.obstacle)};
  for (InputPlan& plan : shared.plans) {
    if (plan.text) {
      sample.values.texts[plan.name] = *plan.text;
      continue;
    }
    if (moves_on && plan.role == InputRole::position) plan.low = plan.high = static_cast<double>(index);
    if (!is_real && index >= first_padded_sample && can_be_padded(plan)) {
      plan.file = padded_mask(plan, index == first_padded_sample ? 4 : 2);
      sample.is_padded = true;
    }
    sample.values.tensors.push_back(
        {.name = plan.name,
         .tensor =
             plan.file ? std::move(*plan.file) : random_tensor(plan, request.job.seed.value_or(0), index)});
  }
  return sample;
}

std::optional<Sample> make_hard_sample(const LaunchRequest& request, HardCase hard_case) {
  Sample sample = make_sample(request, 0);
  bool has_changed = false;
  const SharedInputs shared = plan_shared_inputs(request);
  for (const InputPlan& plan : shared.plans) {
    const bool is_changed = hard_case == HardCase::padded_left
                                ? can_be_padded(plan)
                                : plan.origin == InputOrigin::random && !plan.role;
    if (!is_changed || plan.text) continue;
    has_changed = true;
    std::ranges::find(sample.values.tensors, plan.name, &NamedTensor::name)->tensor =
        hard_case == HardCase::padded_left ? padded_mask(plan, 4, true)
                                           : Tensor::generate(plan.type, plan.shape, [] { return 0; });
  }
  return has_changed ? std::optional(std::move(sample)) : std::nullopt;
}

}  // namespace aneprof
