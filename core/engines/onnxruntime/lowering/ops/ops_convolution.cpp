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

// Describes how a kernel moves over the spatial axes.
struct Window {
  Integers kernel;
  Integers strides;
  Integers dilations;
  std::string pad_type;
  // The padding is read from the op when pad_type is `custom`, and otherwise starts at zero.
  Padding padding;
  // If this is true, a pool keeps a last window that overhangs the input (ceil_mode).
  bool rounds_up = false;

  std::size_t axes() const { return kernel.size(); }
  std::int64_t reach(std::size_t axis) const { return ((kernel[axis] - 1) * dilations[axis]) + 1; }
  bool is_same() const { return pad_type.starts_with("same"); }

  // `same` and `same_lower` differ only in which side gets the extra element of an odd total.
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
  window.rounds_up = !window.is_same() && op.flag("ceil_mode");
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

// Computes `same` padding in advance. Returns false if the amounts depend on a flexible size.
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

Term pad_spatially(OpContext& op, const Term& starts, const Term& ends) {
  const Term none = op.list({0, 0});
  return op.input("x").apply("Pad", {concat({none, starts, none, ends})});
}

// Pads with explicit nodes, because ONNX Runtime's automatic padding refuses dilation.
Term pad_same_at_run_time(OpContext& op, const Window& window) {
  Integers reaches;
  for (std::size_t axis = 0; axis < window.axes(); ++axis) {
    reaches.push_back(window.reach(axis));
  }
  const Term x = op.input("x");
  const Term total =
      (op.list(reaches) - 1 - (x.shape(2) - 1).apply("Mod", {op.list(window.strides)})).at_least(0);
  const Term less = total / 2;
  return window.pad_type == "same_lower" ? pad_spatially(op, total - less, less)
                                         : pad_spatially(op, less, total - less);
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

// A transposed convolution crops its padding from the result. A negative amount at the end lengthens it.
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
  if (window.rounds_up) attributes["ceil_mode"] = 1;
  if (settle_same_padding(op, window)) {
    attributes["pads"] = window.padding.joined();
  } else {
    attributes["auto_pad"] = window.pad_type == "same" ? "SAME_UPPER" : "SAME_LOWER";
  }
  return op.input("x").apply(name, {}, attributes);
}

// ONNX Runtime's pools mishandle padding that counts towards the result, if it is wide or the last window
// overhangs it. This function therefore pads beforehand, with `overhang` extra at the end of each axis.
Term pool_after_padding(OpContext& op, Window window, const char* name, const Attributes& attributes,
                        const Integers& overhang) {
  const Term x = op.input("x");
  const bool is_settled = settle_same_padding(op, window);
  const Term starts = op.list(window.padding.starts);
  const Term padded = is_settled ? pad_spatially(op, starts, op.list(window.padding.ends) + op.list(overhang))
                                 : pad_same_at_run_time(op, window);
  Term pooled = padded.apply(name, {}, attributes);
  if (!window.rounds_up) return pooled;
  // No window may start in the padding at the end.
  const Term most = ((x.shape(2) + starts - 1) / op.list(window.strides)) + 1;
  return pooled.apply("Slice", {most * 0, most, op.list(axes_between(2, op.rank("x")))});
}

Lowered avg_pool(OpContext& op) {
  Window window = read_window(op, op.integers("kernel_sizes"));
  const bool is_settled = settle_same_padding(op, window);
  const std::int64_t widest = std::ranges::max(window.padding.joined());
  if (op.flag("exclude_padding_from_average") || (is_settled && widest == 0))
    return pool(op, "AveragePool", {});
  if (is_settled && !window.rounds_up && widest < std::ranges::min(window.kernel))
    return pool(op, "AveragePool", {{"count_include_pad", 1}});
  return pool_after_padding(
      op, window, "AveragePool",
      {{"kernel_shape", window.kernel}, {"strides", window.strides}, {"ceil_mode", window.rounds_up ? 1 : 0}},
      Integers(window.axes()));
}

// LpPool has no ceil_mode in this opset, so the input is padded with zeros, which do not change a norm.
Lowered l2_pool(OpContext& op) {
  const Window window = read_window(op, op.integers("kernel_sizes"));
  if (!window.rounds_up) return pool(op, "LpPool", {});
  Integers overhang = window.strides;
  for (std::int64_t& amount : overhang) {
    --amount;
  }
  return pool_after_padding(op, window, "LpPool",
                            {{"kernel_shape", window.kernel}, {"strides", window.strides}}, overhang);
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
