#include <algorithm>

#include "core/engines/onnxruntime/lowering/ops.hpp"

namespace aneprof {
namespace {

// MIL lists each axis's two sides together. ONNX lists all the starts, then all the ends.
struct Padding {
  Integers starts;
  Integers ends;

  Integers joined() const {
    Integers all = starts;
    all.insert(all.end(), ends.begin(), ends.end());
    return all;
  }
};

// How a kernel moves over the spatial axes.
struct Window {
  Integers kernel;
  Integers strides;
  Integers dilations;
  std::string pad_type;
  // As given for the type `custom`, and otherwise zero.
  Padding padding;

  std::size_t axes() const { return kernel.size(); }
  std::int64_t reach(std::size_t axis) const { return ((kernel[axis] - 1) * dilations[axis]) + 1; }
  bool is_same() const { return pad_type.starts_with("same"); }

  // Which side gets the odd one is all that tells the two `same` types apart.
  void pad_evenly(std::size_t axis, std::int64_t total) {
    padding.starts[axis] = pad_type == "same_lower" ? total - (total / 2) : total / 2;
    padding.ends[axis] = total - padding.starts[axis];
  }
};

Window read_window(OpContext& op, Integers kernel) {
  const std::size_t axes = kernel.size();
  Window window{.kernel = std::move(kernel),
                .strides = op.integers("strides", Integers(axes, 1)),
                .dilations = op.integers("dilations", Integers(axes, 1)),
                .pad_type = op.choice("pad_type", {"valid", "custom", "same", "same_lower"})};
  const Integers pairs =
      window.pad_type == "custom" ? op.integers("pad", Integers(2 * axes)) : Integers(2 * axes);
  const auto fits = [&](const Integers& values) {
    return values.size() == axes && std::ranges::min(values) > 0 && std::ranges::max(values) <= INT32_MAX;
  };
  if (axes == 0 || std::cmp_not_equal(op.rank("x"), axes + 2) || !fits(window.kernel) ||
      !fits(window.strides) || !fits(window.dilations) || pairs.size() != 2 * axes) {
    op.refuse_as_malformed(
        "needs a kernel size, a stride, a dilation and two paddings for each spatial axis");
  }
  for (std::size_t axis = 0; axis < axes; ++axis) {
    window.padding.starts.push_back(pairs[2 * axis]);
    window.padding.ends.push_back(pairs[(2 * axis) + 1]);
  }
  return window;
}

Window window_of_weight(OpContext& op) {
  op.require_rank("weight", 3, 5);
  return read_window(op, {op.shape("weight").begin() + 2, op.shape("weight").end()});
}

// Returns false where the amounts depend on a size that is flexible.
bool settle_same_padding(OpContext& op, Window& window) {
  for (std::size_t axis = 0; axis < window.axes() && window.is_same(); ++axis) {
    const std::int64_t size = op.shape("x")[axis + 2];
    const std::int64_t stride = window.strides[axis];
    if (size == unknown_size && stride != 1) return false;
    const std::int64_t last_step = size % stride == 0 ? stride : size % stride;
    window.pad_evenly(axis, std::max<std::int64_t>(window.reach(axis) - last_step, 0));
  }
  return true;
}

// ONNX Runtime's automatic padding refuses dilation.
Term pad_same_at_run_time(OpContext& op, const Window& window) {
  Integers reaches;
  for (std::size_t axis = 0; axis < window.axes(); ++axis) {
    reaches.push_back(window.reach(axis));
  }
  const Term x = op.input("x");
  const Term total =
      (op.list(reaches) - 1 - (x.shape(2) - 1).apply("Mod", {op.list(window.strides)})).at_least(0);
  const Term less = total / 2;
  const Term amounts =
      window.pad_type == "same_lower" ? concat({total - less, less}) : concat({less, total - less});
  return x.apply("Pad", {amounts, x.literal(0), op.list(axes_between(2, op.rank("x")))});
}

Lowered conv(OpContext& op) {
  Window window = window_of_weight(op);
  Attributes attributes{
      {"strides", window.strides}, {"dilations", window.dilations}, {"group", op.positive("groups")}};
  const bool is_settled = settle_same_padding(op, window);
  if (is_settled) attributes["pads"] = window.padding.joined();
  const Term x = is_settled ? op.input("x") : pad_same_at_run_time(op, window);
  return x.apply("Conv", {op.input("weight"), op.optional_input("bias")}, attributes);
}

// Here padding is cut from the result. A negative amount at the end lengthens it.
Lowered conv_transpose(OpContext& op) {
  Window window = window_of_weight(op);
  const Integers wanted = op.integers("output_shape");
  if (!wanted.empty() && std::ssize(wanted) != op.rank("x"))
    op.refuse_as_malformed("needs an output_shape of its input's rank");
  Integers lengthening(window.axes());
  for (std::size_t axis = 0; axis < window.axes(); ++axis) {
    const std::int64_t size = op.shape("x")[axis + 2];
    std::int64_t surplus = window.is_same() ? window.reach(axis) - window.strides[axis]
                                            : window.padding.starts[axis] + window.padding.ends[axis];
    if (!wanted.empty() && size != unknown_size && size <= INT32_MAX)
      surplus = ((size - 1) * window.strides[axis]) + window.reach(axis) - wanted[axis + 2];
    if (window.is_same()) window.pad_evenly(axis, std::max<std::int64_t>(surplus, 0));
    const std::int64_t end = surplus - window.padding.starts[axis];
    window.padding.ends[axis] = std::max<std::int64_t>(end, 0);
    lengthening[axis] = std::max<std::int64_t>(-end, 0);
  }
  return op.input("x").apply("ConvTranspose", {op.input("weight"), op.optional_input("bias")},
                             {{"strides", window.strides},
                              {"dilations", window.dilations},
                              {"group", op.positive("groups")},
                              {"pads", window.padding.joined()},
                              {"output_padding", lengthening}});
}

Term pool(OpContext& op, const char* name, Attributes attributes) {
  Window window = read_window(op, op.integers("kernel_sizes"));
  attributes.insert({{"kernel_shape", window.kernel}, {"strides", window.strides}});
  if (!window.is_same()) attributes["ceil_mode"] = op.integer("ceil_mode");
  if (settle_same_padding(op, window)) {
    attributes["pads"] = window.padding.joined();
  } else {
    attributes["auto_pad"] = window.pad_type == "same" ? "SAME_UPPER" : "SAME_LOWER";
  }
  return op.input("x").apply(name, {}, attributes);
}

// ONNX Runtime counts padding wrongly unless every side has the same, so any other is added beforehand.
Lowered avg_pool(OpContext& op) {
  if (op.flag("exclude_padding_from_average")) return pool(op, "AveragePool", {});
  Window window = read_window(op, op.integers("kernel_sizes"));
  const bool is_settled = settle_same_padding(op, window);
  const Integers amounts = window.padding.joined();
  if (is_settled && std::ranges::min(amounts) == std::ranges::max(amounts))
    return pool(op, "AveragePool", {{"count_include_pad", 1}});

  const Term x = op.input("x");
  const Term axes = op.list(axes_between(2, op.rank("x")));
  const Term padded =
      is_settled ? x.apply("Pad", {op.list(amounts), x.literal(0), axes}) : pad_same_at_run_time(op, window);
  const bool rounds_up = !window.is_same() && op.flag("ceil_mode");
  Term means = padded.apply(
      "AveragePool", {},
      {{"kernel_shape", window.kernel}, {"strides", window.strides}, {"ceil_mode", rounds_up ? 1 : 0}});
  if (!rounds_up) return means;
  // No window may start in the padding at the end.
  const Term most = ((x.shape(2) + op.list(window.padding.starts) - 1) / op.list(window.strides)) + 1;
  return means.apply("Slice", {most * 0, most, axes});
}

Lowered l2_pool(OpContext& op) {
  return pool(op, "LpPool", {{"p", 2}});
}

Lowered max_pool(OpContext& op) {
  return pool(op, "MaxPool", {});
}

}  // namespace

OpTable convolution_ops() {
  return {{"avg_pool", avg_pool},
          {"conv", conv},
          {"conv_transpose", conv_transpose},
          {"l2_pool", l2_pool},
          {"max_pool", max_pool}};
}

}  // namespace aneprof
