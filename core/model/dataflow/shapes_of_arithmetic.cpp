#include <fmt/format.h>

#include <algorithm>

#include "core/model/dataflow/shape_rules.hpp"

namespace aneprof {
namespace {

ResultShapes shape_of_x(const Node& node) {
  Shape shape = shape_of(node.in("x"));
  for (const std::int64_t axis : node.in(node.has("axis") ? "axis" : "axes").integers()) {
    axis_in(axis, std::max<std::size_t>(shape.size(), 1));
  }
  return {std::move(shape)};
}

ResultShapes elementwise_shape(const Node& node) {
  return {broadcast_shapes(shape_of(node.in("x")), shape_of(node.in("y")))};
}

ResultShapes select_shape(const Node& node) {
  return {broadcast_shapes(shape_of(node.in("cond")),
                           broadcast_shapes(shape_of(node.in("a")), shape_of(node.in("b"))))};
}

ResultShapes reduced_shape(const Node& node) {
  const Shape shape = shape_of(node.in("x"));
  const bool takes_one_axis = node.type().starts_with("reduce_arg");
  std::vector<bool> is_reduced(shape.size(), !takes_one_axis && !node.has("axes"));
  if (shape.empty()) return {shape};
  if (takes_one_axis) is_reduced[axis_in(node.in("axis").integer(-1), shape.size())] = true;
  if (node.has("axes")) {
    for (const std::int64_t axis : required_integers(node.in("axes"))) {
      is_reduced[axis_in(axis, shape.size())] = true;
    }
  }
  Shape result;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (!is_reduced[axis] || node.in("keep_dims").flag())
      result.push_back(is_reduced[axis] ? 1 : shape[axis]);
  }
  return {result};
}

ResultShapes top_shapes(const Node& node) {
  Shape shape = shape_of(node.in("x"));
  std::int64_t& size = shape[axis_in(node.in("axis").integer(-1), shape.size())];
  const std::int64_t count = node.has("k") ? node.in("k").integer(unknown_size) : 1;
  if (size >= 0 && count > size) throw ShapeMismatch(fmt::format("asks for {} of {} values", count, size));
  size = count;
  return {shape, shape};
}

ResultShapes linear_shape(const Node& node) {
  Shape shape = shape_of(node.in("x"));
  const Shape weight = shape_of(node.in("weight"));
  if (shape.empty() || weight.size() != 2) throw ShapeUnknown();
  require_equal_sizes(shape.back(), weight[1], "input and weight widths");
  require_equal_sizes(node.in("bias").size(0), weight[0], "bias and weight lengths");
  shape.back() = weight[0];
  return {shape};
}

ResultShapes matmul_shape(const Node& node) {
  Shape x = shape_of(node.in("x"));
  Shape y = shape_of(node.in("y"));
  if (x.size() < 2 || y.size() < 2) throw ShapeUnknown();
  if (node.in("transpose_x").flag()) std::swap(x.back(), x[x.size() - 2]);
  if (node.in("transpose_y").flag()) std::swap(y.back(), y[y.size() - 2]);
  require_equal_sizes(x.back(), y[y.size() - 2], "inner sizes");
  Shape result = broadcast_shapes({x.begin(), x.end() - 2}, {y.begin(), y.end() - 2});
  result.insert(result.end(), {x[x.size() - 2], y.back()});
  return {result};
}

ResultShapes attention_shape(const Node& node) {
  Shape shape = shape_of(node.in("query"));
  if (shape.size() < 2) throw ShapeUnknown();
  require_equal_sizes(shape.back(), node.in("key").size(-1), "query and key widths");
  require_equal_sizes(node.in("key").size(-2), node.in("value").size(-2), "key and value lengths");
  shape.back() = shape_of(node.in("value")).at(shape.size() - 1);
  return {shape};
}

// Describes the sliding window of a convolution or a pool along one spatial axis.
struct Window {
  std::int64_t span = 1;
  std::int64_t stride = 1;
  std::int64_t padding = 0;
  bool keeps_size = false;
};

Window window_of(const Node& node, const Shape& kernel, std::size_t axis) {
  const auto setting = [&](std::string_view parameter, std::size_t index, std::int64_t fallback) {
    return node.has(parameter) ? required_integers(node.in(parameter)).at(index) : fallback;
  };
  const std::string padding = node.in("pad_type").text();
  const Window window{
      .span = size_plus(size_times(kernel.at(axis) - 1, setting("dilations", axis, 1)), 1),
      .stride = setting("strides", axis, 1),
      .padding = padding == "custom" ? setting("pad", 2 * axis, 0) + setting("pad", (2 * axis) + 1, 0) : 0,
      .keeps_size = padding.starts_with("same")};
  if (window.span < 1 || window.stride < 1) throw ShapeUnknown();
  return window;
}

Shape slid_over(const Node& node, const Shape& kernel) {
  Shape shape = shape_of(node.in("x"));
  if (shape.size() != kernel.size() + 2)
    throw ShapeMismatch(
        fmt::format("has a kernel of {} axes for an input of {}", kernel.size(), shape.size()));
  for (std::size_t axis = 0; axis < kernel.size(); ++axis) {
    std::int64_t& size = shape[axis + 2];
    const Window window = window_of(node, kernel, axis);
    if (size < 0) continue;
    const std::int64_t room = window.keeps_size ? size - 1 : size + window.padding - window.span;
    // Frameworks disagree on the last window of a pool that rounds up, so that size is left to the model.
    if (node.in("ceil_mode").flag() && room % window.stride != 0) {
      size = node.out().is_flexible() ? (room / window.stride) + 2 : unknown_size;
      continue;
    }
    if (room < 0)
      throw ShapeMismatch(
          fmt::format("has a window of {} for a size of {}", window.span, size + window.padding));
    size = (room / window.stride) + 1;
  }
  return shape;
}

ResultShapes pool_shape(const Node& node) {
  return {slid_over(node, required_integers(node.in("kernel_sizes")))};
}

ResultShapes conv_shape(const Node& node) {
  const Shape weight = shape_of(node.in("weight"));
  if (weight.size() < 3) throw ShapeUnknown();
  Shape shape = slid_over(node, {weight.begin() + 2, weight.end()});
  require_equal_sizes(shape[1], size_times(weight[1], node.in("groups").integer(1)),
                      "input and weight channels");
  require_equal_sizes(node.in("bias").size(0), weight[0], "bias and weight lengths");
  shape[1] = weight[0];
  return {shape};
}

// This is the shape that the padding gives, whatever the op's `output_shape` asks for.
ResultShapes conv_transpose_shape(const Node& node) {
  const Shape weight = shape_of(node.in("weight"));
  Shape shape = shape_of(node.in("x"));
  if (weight.size() < 3 || weight.size() != shape.size()) throw ShapeUnknown();
  require_equal_sizes(shape[1], weight[0], "input and weight channels");
  shape[1] = size_times(weight[1], node.in("groups").integer(1));
  for (std::size_t axis = 2; axis < shape.size(); ++axis) {
    const Window window = window_of(node, {weight.begin() + 2, weight.end()}, axis - 2);
    if (shape[axis] < 1) continue;
    shape[axis] = window.keeps_size ? shape[axis] * window.stride
                                    : ((shape[axis] - 1) * window.stride) + window.span - window.padding;
  }
  return {shape};
}

ResultShapes recurrent_shapes(const Node& node) {
  const Shape x = shape_of(node.in("x"));
  const Shape state = shape_of(node.in("initial_h"));
  if (x.size() != 3 || state.size() != 2) throw ShapeUnknown();
  const Shape last = {x[1], state[1]};
  return {{node.in("output_sequence").flag() ? x[0] : 1, x[1], state[1]}, last, last};
}

}  // namespace

ShapeRules arithmetic_shape_rules() {
  ShapeRules rules = {
      {"conv", conv_shape},     {"conv_transpose", conv_transpose_shape},          {"linear", linear_shape},
      {"matmul", matmul_shape}, {"scaled_dot_product_attention", attention_shape}, {"select", select_shape},
      {"topk", top_shapes}};
  const auto add = [&](ShapeRules::mapped_type rule, std::initializer_list<std::string_view> types) {
    for (const std::string_view type : types) {
      rules[type] = rule;
    }
  };
  add(shape_of_x, {"abs",
                   "acos",
                   "argsort",
                   "asin",
                   "atan",
                   "atanh",
                   "band_part",
                   "batch_norm",
                   "cast",
                   "ceil",
                   "clamped_relu",
                   "clip",
                   "cos",
                   "cosh",
                   "cumsum",
                   "elu",
                   "erf",
                   "exp",
                   "exp2",
                   "floor",
                   "gelu",
                   "identity",
                   "instance_norm",
                   "inverse",
                   "l2_norm",
                   "layer_norm",
                   "leaky_relu",
                   "linear_activation",
                   "local_response_norm",
                   "log",
                   "logical_not",
                   "prelu",
                   "relu",
                   "relu6",
                   "reverse",
                   "reverse_sequence",
                   "round",
                   "rsqrt",
                   "scaled_tanh",
                   "sigmoid",
                   "sigmoid_hard",
                   "sign",
                   "silu",
                   "sin",
                   "sinh",
                   "softmax",
                   "softplus",
                   "softplus_parametric",
                   "softsign",
                   "sqrt",
                   "square",
                   "tan",
                   "tanh",
                   "threshold",
                   "thresholded_relu"});
  add(elementwise_shape, {"add", "equal", "floor_div", "greater", "greater_equal", "less", "less_equal",
                          "logical_and", "logical_or", "logical_xor", "maximum", "minimum", "mod", "mul",
                          "not_equal", "pow", "real_div", "sub"});
  add(reduced_shape, {"reduce_argmax", "reduce_argmin", "reduce_l1_norm", "reduce_l2_norm", "reduce_log_sum",
                      "reduce_log_sum_exp", "reduce_max", "reduce_mean", "reduce_min", "reduce_prod",
                      "reduce_sum", "reduce_sum_square"});
  add(pool_shape, {"avg_pool", "l2_pool", "max_pool"});
  add(recurrent_shapes, {"gru", "lstm", "rnn"});
  return rules;
}

}  // namespace aneprof
