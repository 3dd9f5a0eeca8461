#include "core/documents/rewrite.hpp"

#include <algorithm>

#include "core/text/suggestion.hpp"
#include "core/values/error.hpp"

namespace aneprof {
namespace {

Omittable<std::vector<std::string>> rewrites_for(const std::string& code,
                                                 const std::map<std::string, std::int64_t>& op_types) {
  const auto applies = [&](const Cure& cure) {
    return cure.code == code &&
           (cure.op_types.empty() || std::ranges::any_of(cure.op_types, [&](std::string_view type) {
              return op_types.contains(std::string(type));
            }));
  };
  std::vector<std::string> names;
  for (const Rewrite& rewrite : every_rewrite()) {
    if (std::ranges::any_of(rewrite.cures, applies)) names.push_back(rewrite.name);
  }
  if (names.empty()) return std::nullopt;
  return names;
}

}  // namespace

const std::vector<Rewrite>& every_rewrite() {
  using enum RewriteGroup;
  // NOLINTBEGIN(modernize-use-designated-initializers): the rows read better as a table.
  static const std::vector<Rewrite> rewrites = {
      {"default_arguments",
       load,
       "Writes out the optional arguments that Core ML demands",
       {{"default_left_out"}}},
      {"fixed_shapes",
       placement,
       "Fixes the input shapes, with a function for each set of them",
       {{"classifier_scores_not_static"},
        {"enumerated_and_range_inputs"},
        {"enumerated_batch_layer_norm"},
        {"enumerated_inputs_disagree"},
        {"flexible_shape"},
        {"growing_cache"},
        {"masked_mean_over_flexible_axis"},
        {"range_shape"},
        {"reshape_from_flexible_shape"},
        {"runtime_parameter"},
        {"select_broadcast_into_flexible_axis"},
        {"slice_under_range_from_zero"},
        {"state_with_fixed_and_range_inputs"},
        {"state_with_flexible_input"},
        {"unbounded_input"}}},
      {"merged_axes", load, "Merges axes, so that no tensor has more than five", {{"rank_above_five"}}},
      {"integer_linear", load, "Writes a linear layer on integers as a matmul", {{"linear_on_int32"}}},
      {"pad_by_concat",
       load,
       "Pads by slices and a concat",
       {{"pad_outside_last_two_axes"}, {"pad_wider_than_input"}, {"padding"}}},
      {"state_output",
       load,
       "Returns what was written to a state by reading it back",
       {{"state_source_is_output"}}},
      {"folded_palette_scale",
       load,
       "Multiplies a palette's scales into its tables",
       {{"palette_with_channel_scale"}}},
      {"float16",
       placement,
       "Computes in float16, and rescales or spares what would overflow",
       {{"float32"}}},
      {"finite_masks",
       numbers,
       "Masks scores with -10,000 in place of minus infinity",
       {{"infinite_mask"}, {"masked_row_gives_nan"}, {"zero_times_infinity"}}},
      {"surviving_guards",
       numbers,
       "Raises the guards against zero that float16 loses",
       {{"divisor_guard_vanishes"}, {"log_guard_vanishes"}, {"underflow"}}},
      {"stable_softplus", numbers, "Writes softplus in a form that cannot overflow", {{"softplus_cliff"}}},
      {"stable_log_softmax", numbers, "Takes the log of a softmax from its scores", {{"log_of_softmax"}}},
      {"stable_log_sum_exp",
       numbers,
       "Subtracts the largest value inside a log-sum-exp",
       {{"exp_overflow"}, {"log_sum_exp_cliff"}}},
      {"stable_rms_norm",
       numbers,
       "Divides by the largest magnitude inside an RMS or L2 norm",
       {{"square_overflow"}, {"sum_overflow"}}},
      {"power_by_exp", numbers, "Writes a power of a constant as an exponential", {{"pow_base_two"}}},
      {"rescale",
       numbers,
       "Scales the values that overflow down, and undoes that later",
       {{"activation_overflow"},
        {"exp_overflow"},
        {"matmul_ceiling"},
        {"square_overflow"},
        {"sum_overflow"}}},
      {"narrow_integers",
       placement,
       "Holds masks, positions and indices in 16 bits",
       {{"gather_index"}, {"int32"}}},
      {"unroll_recurrence",
       placement,
       "Unrolls a recurrent layer of up to 128 steps into 1x1 convolutions",
       {{"unsupported_op", {"gru", "lstm", "rnn"}}}},
      {"cumsum_by_matmul", placement, "Gets a cumulative sum by a matmul", {{"unsupported_op", {"cumsum"}}}},
      {"patch_embedding",
       placement,
       "Cuts out the patches of a patch embedding, and applies a 1x1 convolution",
       {{"conv_kernel"}}},
      {"split_kernel",
       placement,
       "Splits a large kernel into pieces, and adds up their results",
       {{"conv_kernel"}}},
      {"chained_pools", placement, "Chains narrow max pools in place of a wide one", {{"pool_kernel"}}},
      {"split_output",
       placement,
       "Splits a layer that has too many outputs",
       {{"tensor_too_large", {"conv", "linear"}}}},
      {"linear_as_conv",
       placement,
       "Writes a linear layer with one row as a 1x1 convolution",
       {{"batch_one_linear"}}},
      {"per_channel_weights",
       on_request,
       "Quantizes weights to 8 bits, with a scale for each channel",
       {{"blockwise_weights"}, {"palette_per_block"}, {"too_large_for_iphone"}, {"weight_file_too_large"}}},
      {"padded_state", on_request, "Widens a state to a multiple of 32", {{"state_width"}}},
      {"cut_embedding",
       on_request,
       "Moves the look-up of embeddings into a model of its own",
       {{"gather_index", {"gather"}}, {"int32", {"gather"}}}},
      {"cut_tail",
       on_request,
       "Moves the ops that end the model on the CPU into a model of their own",
       {{"int32", {"argsort", "reduce_argmax", "reduce_argmin", "topk"}},
        {"not_on_this_chip", {"argsort", "topk"}},
        {"unsupported_op", {"non_maximum_suppression"}}}},
  };
  // NOLINTEND(modernize-use-designated-initializers)
  return rewrites;
}

const Rewrite& rewrite_named(const std::string& name) {
  const auto found = std::ranges::find(every_rewrite(), name, &Rewrite::name);
  if (found != every_rewrite().end()) return *found;
  std::vector<std::string> names;
  std::ranges::transform(every_rewrite(), std::back_inserter(names), &Rewrite::name);
  throw Error(ErrorCode::invalid_request, "There is no rewrite {:?}. {}", name, suggest(name, names));
}

std::optional<std::string> obstacle_to_rewriting(const ModelDescription& model) {
  if (model.format == ModelFormat::mlmodelc)
    return "It is compiled, and coremltools cannot read a compiled model back. Fix the .mlpackage that it "
           "came from.";
  if (model.stages) return "It is a pipeline. Fix the ML Program in it before you join the stages.";
  if (model.format == ModelFormat::mlpackage && model.type == "ml_program") return std::nullopt;
  return fmt::format(
      "Only an ML Program in an .mlpackage can be rewritten, and this is a .{} of the type {}. Convert the "
      "network with coremltools and convert_to=\"mlprogram\".",
      name_of(model.format), model.type);
}

void offer_rewrites(std::vector<CheckFinding>& findings, const ModelDescription& model) {
  if (obstacle_to_rewriting(model)) return;
  for (CheckFinding& finding : findings) {
    finding.rewrites = rewrites_for(finding.code, {});
  }
}

void offer_rewrites(Fallback& fallback, const ModelDescription& model) {
  if (obstacle_to_rewriting(model)) return;
  offer_rewrites(fallback.findings.value(), model);
  for (FallbackReason& reason : fallback.reasons) {
    // The casts to and from the model's own interface stay, whatever is rewritten.
    const bool is_only_casts = reason.op_types.size() == 1 && reason.op_types.contains("cast");
    if (!is_only_casts && gain_of(reason, fallback) >= least_gain_of_a_rewrite)
      reason.rewrites = rewrites_for(reason.code, reason.op_types);
  }
}

}  // namespace aneprof
