#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/check/load/load_detectors.hpp"
#include "core/model/dataflow/shape_arithmetic.hpp"

namespace aneprof {
namespace {

bool sizes_differ(std::int64_t one, std::int64_t other) {
  return one >= 0 && other >= 0 && one != other;
}

bool shapes_differ(const Flow& one, const Flow& other) {
  return one.shape && other.shape && !std::ranges::equal(*one.shape, *other.shape, std::not_fn(sizes_differ));
}

bool types_differ(DataType one, DataType other) {
  return one != other && one != DataType::unknown && other != DataType::unknown;
}

Found rank_above_five(const Node& node, const Subject& /*subject*/) {
  constexpr std::int64_t most_axes = 5;
  // A palette has two more axes than its weight, and never becomes a tensor.
  const bool is_palette =
      node.operation->is_constant() && std::ranges::all_of(node.out().uses, [](const NodeUse& use) {
        return use.node->operation->is_constant();
      });
  // A list is held as one tensor, which has an axis more than its elements.
  const bool is_list = node.type().find("list") != std::string_view::npos || node.type() == "while_loop";
  std::int64_t rank = is_palette || is_list ? 0 : node.out().rank();
  for (const auto& [parameter, input] : node.inputs) {
    if (input->is_input) rank = std::max(rank, input->rank());
  }
  return rank > most_axes ? std::to_string(rank) : "";
}

Found default_left_out(const Node& node, const Subject& subject) {
  std::vector<std::string> demanded = {"pad"};
  if (node.type() == "conv") demanded = {"pad", "dilations", "strides", "groups"};
  if (node.type() == "concat") demanded = {"interleave"};
  if (node.type().starts_with("gather"))
    demanded.assign(subject.ios_version() >= 17 ? 1 : 0, "validate_indices");
  const auto missing =
      std::ranges::find_if(demanded, [&](const std::string& name) { return !node.has(name); });
  return missing == demanded.end() ? "" : *missing;
}

Found declared_type_wrong(const Node& node, const Subject& /*subject*/) {
  DataType expected = DataType::unknown;
  if (node.type() == "cast") expected = data_type_from_mil_name(node.in("dtype").text());
  if (node.is({"equal", "greater", "greater_equal", "less", "less_equal", "not_equal"}))
    expected = DataType::boolean;
  if (node.is({"add", "conv", "expand_dims", "maximum", "minimum", "mul", "relu", "reshape", "sigmoid",
               "softmax", "squeeze", "sub", "tanh", "transpose"}))
    expected = node.in("x").type();
  if (!types_differ(expected, node.out().type())) return false;
  return fmt::format("{}, and its arguments give {}", name_of(node.out().type()), name_of(expected));
}

// Returns the padding of each axis, as the larger of its two sides.
Shape padding_by_axis(const Node& node) {
  const Flow& x = node.in("x");
  const Shape amounts = node.in("pad").integers();
  Shape by_axis(std::max<std::int64_t>(x.rank(), 0));
  if (amounts.size() > 2 * by_axis.size() || amounts.size() % 2 != 0) return {};
  for (std::size_t index = 0; index < amounts.size(); ++index) {
    std::int64_t& most = by_axis[by_axis.size() - (amounts.size() / 2) + (index / 2)];
    most = std::max(most, amounts[index]);
  }
  // A long list of amounts lies in the weight file, which may not have been sent. The shapes still show it.
  for (std::int64_t axis = 0; amounts.empty() && axis < x.rank(); ++axis) {
    const std::int64_t growth =
        sizes_differ(x.size(axis), node.out().size(axis)) ? node.out().size(axis) - x.size(axis) : 0;
    by_axis[axis] = growth - (growth / 2);
  }
  return by_axis;
}

Found pad_outside_last_two_axes(const Node& node, const Subject& /*subject*/) {
  const std::string mode = node.in("mode").text();
  if (!is_among(mode, {"reflect", "replicate"})) return false;
  const Shape amounts = padding_by_axis(node);
  for (std::size_t axis = 0; axis + 2 < amounts.size(); ++axis) {
    if (amounts[axis] > 0) return fmt::format("axis {} of {} in the mode {}", axis, amounts.size(), mode);
  }
  return false;
}

Found pad_wider_than_input(const Node& node, const Subject& /*subject*/) {
  const std::string mode = node.in("mode").text();
  if (!is_among(mode, {"reflect", "replicate"}) || node.in("x").is_flexible()) return false;
  const Shape amounts = padding_by_axis(node);
  for (std::int64_t axis = 0; axis < std::ssize(amounts); ++axis) {
    const std::int64_t size = node.in("x").size(axis);
    if (amounts[axis] > 0 && amounts[axis] + (mode == "reflect" ? 1 : 0) > size)
      return fmt::format("an axis of {} by {} in the mode {}", size, amounts[axis], mode);
  }
  return false;
}

Found pool_ceil_mode(const Node& node, const Subject& /*subject*/) {
  if (!node.in("ceil_mode").flag()) return false;
  const std::string padding = node.in("pad_type").text();
  if (padding == "same") return std::string("`same` padding");
  const Shape amounts = padding == "custom" ? node.in("pad").integers() : Shape();
  for (std::size_t index = 1; index < amounts.size(); index += 2) {
    if (amounts[index] != amounts[index - 1]) return std::string("uneven padding");
  }
  return false;
}

Found classifier_label_count(const Node& node, const Subject& /*subject*/) {
  const Flow& scores = node.in("probabilities");
  const std::int64_t labels = node.in("classes").size(0);
  if (scores.is_flexible() || labels < 1 || scores.elements().value_or(0) == static_cast<double>(labels))
    return false;
  return fmt::format("{} labels for {:.0f} scores", labels, scores.elements().value_or(0));
}

Found norm_parameter_length(const Node& node, const Subject& /*subject*/) {
  const Flow& x = node.in("x");
  Shape expected = {x.size(1)};
  if (node.type() == "layer_norm") {
    Shape axes = node.in("axes").integers();
    std::ranges::sort(axes, {}, [&](std::int64_t axis) { return axis < 0 ? axis + x.rank() : axis; });
    expected.clear();
    std::ranges::transform(axes, std::back_inserter(expected),
                           [&](std::int64_t axis) { return x.size(axis); });
  }
  for (const std::string_view name : {"gamma", "beta", "mean", "variance"}) {
    if (!expected.empty() && shapes_differ(node.in(name), {.shape = expected}))
      return fmt::format("`{}` of the shape {}, and its input needs {}", name, node.in(name).shape.value(),
                         expected);
  }
  return false;
}

Found clip_bounds_not_ordered(const Node& node, const Subject& subject) {
  return subject.ios_version() >= 17 &&
         node.in("alpha").number().value_or(NAN) >= node.in("beta").number().value_or(NAN);
}

Found branch_types_differ(const Node& node, const Subject& /*subject*/) {
  if (node.block_results.size() != 2) return true;
  const std::vector<const Flow*> first =
      node.type() == "cond" ? node.block_results.front() : node.all("loop_vars");
  return !std::ranges::equal(first, node.block_results.back(), [](const Flow* one, const Flow* other) {
    return !types_differ(one->type(), other->type());
  });
}

Found state_write_type(const Node& node, const Subject& /*subject*/) {
  const Flow& state = node.in("input");
  const Flow& data = node.in("data");
  if (!types_differ(state.type(), data.type()) && (data.is_flexible() || !shapes_differ(state, data)))
    return false;
  return fmt::format("{} {} into the state {:?}, which is {} {}", name_of(data.type()),
                     data.shape.value_or(Shape()), state.name, name_of(state.type()),
                     state.shape.value_or(Shape()));
}

Found slice_update_shape(const Node& node, const Subject& /*subject*/) try {
  const Flow& update = node.in("update");
  if (update.is_flexible() || !node.in("begin").is_constant || !node.in("end").is_constant) return false;
  Shape slice;
  for (const AxisSlice& axis : slices_of(node)) {
    if (!axis.is_squeezed) slice.push_back(axis.count);
  }
  if (update.rank() != 0 && !shapes_differ(update, {.shape = slice})) return false;
  return fmt::format("{} into a slice of {}", update.shape.value(), slice);
} catch (const ShapeUnknown&) {
  return false;
} catch (const ShapeMismatch&) {
  return false;
}

Found constant_index_out_of_range(const Node& node, const Subject& subject) {
  const Flow& table = node.in(node.has("data") ? "data" : "x");
  const std::int64_t size = table.size(node.in("axis").integer(0));
  if (table.is_flexible() || size < 0 || !node.in("indices").is_constant) return false;
  for (const std::int64_t index : node.in("indices").integers()) {
    if (index >= size || index < (subject.ios_version() >= 17 ? 0 : -size))
      return fmt::format("{} for an axis of {}", index, size);
  }
  return false;
}

Found quantize_scale_shape(const Node& node, const Subject& /*subject*/) {
  const Flow& scale = node.in("scale");
  if (scale.rank() != 1) return scale.rank() > 1;
  // A weight's scale of one element is broadcast.
  if (node.operation->is_constant() && scale.size(0) == 1) return false;
  return !node.has("axis") || sizes_differ(scale.size(0), node.out().size(node.in("axis").integer(0)));
}

Found block_size_does_not_divide(const Node& node, const Subject& /*subject*/) {
  const std::optional<Shape>& data = node.in("data").shape;
  const std::optional<Shape>& scale = node.in("scale").shape;
  if (!data || !scale || std::ranges::equal(*data, *scale, [](std::int64_t size, std::int64_t blocks) {
        return blocks > 0 && size % blocks == 0;
      }))
    return false;
  return fmt::format("{} for weights of {}", *scale, *data);
}

Found op_rank_limit(const Node& node, const Subject& /*subject*/) {
  std::pair<std::int64_t, std::int64_t> allowed = {0, INT64_MAX};
  if (node.is({"batch_norm", "crop", "instance_norm", "l2_norm", "prelu", "resize_bilinear",
               "resize_nearest_neighbor", "softplus_parametric", "upsample_bilinear",
               "upsample_nearest_neighbor"}))
    allowed = {3, 5};
  if (node.is({"affine", "batch_to_space", "crop_resize", "resample", "space_to_batch"})) allowed = {4, 4};
  if (node.is({"gru", "lstm", "rnn"})) allowed = {3, 3};
  const std::int64_t rank = allowed.first == 0 ? unknown_size : node.in("x").rank();
  if (rank < 0 || (rank >= allowed.first && rank <= allowed.second)) return false;
  return fmt::format("{} axes, and is defined for {}{}", rank, allowed.first,
                     allowed.second > allowed.first ? " or more" : "");
}

Found mode_unknown(const Node& node, const Subject& subject) {
  const bool is_pad = node.type() == "pad";
  const std::string mode = boost::algorithm::to_lower_copy(node.in(is_pad ? "mode" : "pad_type").text());
  const bool is_known = is_pad ? is_among(mode, {"constant", "reflect", "replicate"})
                               : is_among(mode, {"custom", "same", "valid"}) ||
                                     (mode == "same_lower" && subject.ios_version() >= 16);
  return is_known || mode.empty() ? "" : fmt::format("{:?}", mode);
}

Found attention_batch_differs(const Node& node, const Subject& /*subject*/) {
  const Flow& query = node.in("query");
  const Flow& key = node.in("key");
  bool differs = sizes_differ(query.rank(), key.rank());
  for (std::int64_t axis = 0; axis < query.rank() - 2; ++axis) {
    differs = differs || sizes_differ(query.size(axis), key.size(axis));
  }
  return differs ? fmt::format("{} and keys of {}", query.shape.value(), key.shape.value()) : "";
}

}  // namespace

Detectors argument_detectors() {
  return {
      .of_ops = {
          {"rank_above_five", {}, rank_above_five},
          {"default_left_out",
           {"avg_pool", "concat", "conv", "conv_transpose", "gather", "gather_nd", "l2_pool", "max_pool"},
           default_left_out},
          {"declared_type_wrong", {}, declared_type_wrong},
          {"pad_outside_last_two_axes", {"pad"}, pad_outside_last_two_axes},
          {"pad_wider_than_input", {"pad"}, pad_wider_than_input},
          {"pool_ceil_mode", {"avg_pool", "l2_pool", "max_pool"}, pool_ceil_mode},
          {"classifier_scores_not_static",
           {"classify"},
           [](const Node& node, const Subject&) -> Found { return node.in("probabilities").is_flexible(); }},
          {"classifier_label_count", {"classify"}, classifier_label_count},
          {"norm_parameter_length", {"batch_norm", "instance_norm", "layer_norm"}, norm_parameter_length},
          {"prelu_alpha_length",
           {"prelu"},
           [](const Node& node, const Subject&) -> Found {
             return sizes_differ(node.in("alpha").size(0), node.in("x").size(1));
           }},
          {"clip_bounds_not_ordered", {"clip"}, clip_bounds_not_ordered},
          {"branch_types_differ", {"cond", "while_loop"}, branch_types_differ},
          {"state_write_type", {"write_state"}, state_write_type},
          {"slice_update_shape", {"slice_update"}, slice_update_shape},
          {"constant_index_out_of_range",
           {"gather", "gather_along_axis", "scatter", "scatter_along_axis"},
           constant_index_out_of_range},
          {"quantize_scale_shape",
           {"constexpr_affine_dequantize", "dequantize", "quantize"},
           quantize_scale_shape},
          {"block_size_does_not_divide", {"constexpr_blockwise_shift_scale"}, block_size_does_not_divide},
          {"custom_layer", {"custom_layer"}, [](const Node&, const Subject&) -> Found { return true; }},
          {"op_rank_limit", {}, op_rank_limit},
          {"mode_unknown",
           {"avg_pool", "conv", "conv_transpose", "l2_pool", "max_pool", "pad"},
           mode_unknown},
          {"attention_batch_differs", {"scaled_dot_product_attention"}, attention_batch_differs}}};
}

}  // namespace aneprof
