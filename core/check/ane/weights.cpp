#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <variant>

#include "core/check/ane/ane_detectors.hpp"

namespace aneprof {
namespace {

bool is_a_layers_weight(const Node& node) {
  return leads_to(node.out(), is_heavy_in_half, 3,
                  [](const Node& next) { return only_rearranges(next) || next.operation->is_constant(); });
}

std::int64_t count_long_axes(std::span<const std::int64_t> sizes) {
  return std::ranges::count_if(sizes, [](std::int64_t size) { return size > 1; });
}

Found blockwise_weights(const Node& node, const Subject& /*subject*/) {
  const Flow& data = node.in("data");
  const Shape scale = node.in("scale").shape.value_or(Shape());
  if (is_floating(data.type()) || !is_a_layers_weight(node)) return false;
  // A quantized palette is no weight itself.
  if (std::ranges::any_of(node.out().uses, [](const NodeUse& use) { return use.parameter == "lut"; }))
    return false;
  return count_long_axes(scale) > 1 ? fmt::format("{} for weights of {}", scale, data.shape.value_or(Shape()))
                                    : "";
}

Found palette_with_channel_scale(const Node& node, const Subject& /*subject*/) {
  return is_floating(node.in("data").type()) && is_a_layers_weight(node);
}

// The last two axes of a table are its entries and their vector.
Found palette_per_block(const Node& node, const Subject& /*subject*/) {
  const Shape table = node.in("lut").shape.value_or(Shape());
  return table.size() > 2 && count_long_axes(std::span(table).first(table.size() - 2)) > 1 &&
         is_a_layers_weight(node);
}

// Returns the stored bytes of each weight, by its file and its offset. The graph states them all.
std::map<std::pair<std::string, std::uint64_t>, double> stored_weights(const Subject& subject) {
  std::map<std::pair<std::string, std::uint64_t>, double> weights;
  for (const Node& node : subject.graph().nodes()) {
    for_each_constant(*node.operation, [&](const Constant& constant) {
      if (const auto* place = std::get_if<BlobLocation>(&constant.content))
        weights[{place->file, place->offset}] = Flow{.shape = constant.type.shape}.elements().value_or(0) *
                                                facts_of(constant.type.element).bits / 8;
    });
  }
  return weights;
}

Found weight_file_too_large(const Subject& subject) {
  constexpr double two_gibibytes = 0x1p31;
  double largest = 0;
  for (const auto& [place, bytes] : stored_weights(subject)) {
    largest = std::max(largest, static_cast<double>(place.second) + bytes);
  }
  return largest >= two_gibibytes ? fmt::format("{:.2f} GB", largest / 1e9) : "";
}

Found too_large_for_iphone(const Subject& subject) {
  double total = 0;
  for (const auto& [place, bytes] : stored_weights(subject)) {
    total += bytes;
  }
  return total > 1e9 ? fmt::format("{:.2f} GB", total / 1e9) : "";
}

}  // namespace

Detectors weight_detectors() {
  return {.of_ops = {{"blockwise_weights", {"constexpr_blockwise_shift_scale"}, blockwise_weights},
                     {"palette_with_channel_scale",
                      {"constexpr_blockwise_shift_scale"},
                      palette_with_channel_scale},
                     {"palette_per_block", {"constexpr_lut_to_dense"}, palette_per_block}},
          .of_programs = {{"weight_file_too_large", weight_file_too_large},
                          {"too_large_for_iphone", too_large_for_iphone}}};
}

}  // namespace aneprof
