#include "core/measure/shared_inputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/diff/feature_pairs.hpp"
#include "core/measure/input_shapes.hpp"

namespace aneprof {
namespace {

struct InputSide {
  std::vector<Feature> features;
  std::vector<InputPlan> plans;
};

InputSide side_of(const ModelDescription& model, JobRequest job, TensorFiles files, const TensorFiles& sample,
                  bool owns_the_sample) {
  InputSide side{.features = signature_of(model, job.function).inputs};
  for (const auto& [name, file] : sample) {
    if (!owns_the_sample && std::ranges::count(side.features, name, &Feature::name) == 0) continue;
    files[name] = file;
    job.shapes.erase(name);
  }
  side.plans = plan_inputs(model, job, files);
  return side;
}

bool have_one_layout(const InputPlan& one, const InputPlan& other) {
  return without_unit_axes(one.shape) == without_unit_axes(other.shape);
}

// Takes a shape that both models accept. One that was given comes first, and then the larger one.
void tie_shape(const Feature& lead_feature, InputPlan& lead, const Feature& feature, InputPlan& plan) {
  if (have_one_layout(lead, plan)) return;
  const bool can_follow = !plan.shape_is_given && accepts_shape(feature, lead.shape);
  const bool can_lead_follow = !lead.shape_is_given && accepts_shape(lead_feature, plan.shape);
  const bool follows =
      can_follow && (!can_lead_follow || element_count(lead.shape) >= element_count(plan.shape));
  if (!follows && !can_lead_follow) return;
  InputPlan& changed = follows ? plan : lead;
  changed.shape = (follows ? lead : plan).shape;
  changed.shape_is_assumed = false;
}

bool can_take_values(const InputPlan& plan, const InputPlan& source) {
  bool fits = source.file || (can_hold(plan.type, source.low) && can_hold(plan.type, source.high));
  if (source.file)
    source.file->for_each_value([&](double value) { fits = fits && can_hold(plan.type, value); });
  return fits;
}

void take_values(InputPlan& plan, const InputPlan& source) {
  plan.origin = source.origin;
  plan.role = source.role;
  plan.low = source.low;
  plan.high = source.high;
  plan.is_whole = source.is_whole;
  if (source.file) plan.file = Tensor(plan.type, plan.shape, source.file->converted_to(plan.type).bytes());
}

std::optional<std::string> tie_text(InputPlan& lead, InputPlan& plan, const Feature& feature) {
  if (!lead.text || !plan.text) return fmt::format("Only one model takes text as {:?}.", feature.name);
  if (lead.name != plan.name && !lead.is_text_given) lead.text = plan.text;
  return std::nullopt;
}

bool differ_as_images(const Feature& one, const Feature& other) {
  const bool is_image = one.kind == FeatureKind::image;
  return is_image != (other.kind == FeatureKind::image) || (is_image && one.color_space != other.color_space);
}

// Gives one side the values of the other, which is the one whose values were given or have a role.
std::optional<std::string> share_values(InputPlan& lead, InputPlan& plan) {
  if (lead.role == InputRole::indices && plan.role == InputRole::indices)
    lead.high = plan.high = std::min(lead.high, plan.high);
  const bool leads = !is_given(plan) && (is_given(lead) || lead.role || !plan.role);
  InputPlan& source = leads ? lead : plan;
  InputPlan& taker = leads ? plan : lead;
  // A float16 represents every integer exactly only up to 2048.
  constexpr double last_consecutive_half = 2048;
  if (source.role == InputRole::indices && taker.type == DataType::float16)
    source.high = std::min(source.high, last_consecutive_half);
  if (!can_take_values(taker, source))
    return fmt::format("Input {:?} is {} in one model, which cannot hold the other's values.", taker.name,
                       name_of(taker.type));
  take_values(taker, source);
  return std::nullopt;
}

// The values are the same, and not their meaning: a mask that the candidate reads the other way is a fault.
std::optional<std::string> tie_values(const Feature& lead_feature, InputPlan& lead, const Feature& feature,
                                      InputPlan& plan) {
  if (lead.text || plan.text) return tie_text(lead, plan, feature);
  plan.stream = lead.stream;
  plan.may_be_left_out = lead.may_be_left_out = plan.may_be_left_out && lead.may_be_left_out;
  // Files for both sides are the user's word that they mean the same.
  if (lead.file && plan.file) return std::nullopt;
  if (!have_one_layout(lead, plan))
    return fmt::format("Input {:?} has the shape {} in one model and {} in the other.", plan.name, lead.shape,
                       plan.shape);
  if (!is_given(lead) || !is_given(plan)) {
    if (differ_as_images(lead_feature, feature))
      return fmt::format("Input {:?} is not the same kind of image in both models.", plan.name);
    if (std::optional<std::string> obstacle = share_values(lead, plan)) return obstacle;
  }
  lead.is_whole = plan.is_whole =
      lead.is_whole || plan.is_whole || !is_floating(lead.type) || !is_floating(plan.type);
  lead.rounds_to_half = plan.rounds_to_half =
      lead.type == DataType::float16 || plan.type == DataType::float16;
  return std::nullopt;
}

// An input that only one model has does no harm if its values were chosen to hide and to move nothing.
std::optional<std::string> obstacle_of_lone(InputPlan& plan, std::size_t lead_input_count) {
  plan.stream += static_cast<std::int64_t>(lead_input_count);
  plan.is_lone = true;
  if (is_given(plan) || (plan.role && plan.role != InputRole::indices)) return std::nullopt;
  return fmt::format("Only one model has the input {:?}.", plan.name);
}

std::optional<std::string> tie_sides(InputSide& lead, InputSide& side) {
  const std::vector<FeaturePair> pairs = pair_features(lead.features, side.features);
  for (const auto& [first, second] : pairs) {
    if (!first || !second) continue;
    tie_shape(lead.features[*first], lead.plans[*first], side.features[*second], side.plans[*second]);
    lead.plans[*first].shape_is_given = side.plans[*second].shape_is_given = true;
  }
  // An input that only one side has must still grow with that side's others.
  for (InputSide* one : {&lead, &side}) {
    tie_shapes(one->features, one->plans);
    settle_lengths(one->features, one->plans);
  }
  std::optional<std::string> obstacle;
  for (const auto& [first, second] : pairs) {
    const std::optional<std::string> found =
        first && second
            ? tie_values(lead.features[*first], lead.plans[*first], side.features[*second],
                         side.plans[*second])
            : obstacle_of_lone(first ? lead.plans[*first] : side.plans[second.value()], lead.plans.size());
    if (!obstacle) obstacle = found;
  }
  return obstacle;
}

}  // namespace

SharedInputs plan_shared_inputs(const LaunchRequest& request, const TensorFiles& sample) {
  // A sample goes by the names of the job's own model, which never leads.
  const bool follows = !request.partner || request.partner->leads;
  InputSide own = side_of(request.model, request.job, request.input_files, sample, follows);
  if (!request.partner) return {.plans = std::move(own.plans)};
  const Partner& partner = *request.partner;
  InputSide other = side_of(partner.model, partner.job, partner.input_files, sample, !follows);
  std::optional<std::string> obstacle = follows ? tie_sides(other, own) : tie_sides(own, other);
  return {.plans = std::move(own.plans), .obstacle = std::move(obstacle)};
}

}  // namespace aneprof
