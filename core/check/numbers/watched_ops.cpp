#include "core/check/numbers/number_detectors.hpp"

namespace aneprof {
namespace {

Found computes_in_half(const Node& node, const Subject& /*subject*/) {
  return node.out().is_half();
}

Found has_int8_weights(const Node& node, const Subject& /*subject*/) {
  const Node& maker = node.in(node.has("weight") ? "weight" : "y").source().made_by();
  return node.out().is_half() &&
         (maker.in("quantized_data").type() == DataType::int8 || maker.in("data").type() == DataType::int8);
}

Found starts_inside_the_last_axis(const Node& node, const Subject& /*subject*/) {
  const Shape begins = node.in("begin").integers();
  const Shape open_begins = node.in("begin_mask").integers();
  return node.out().is_half() && !begins.empty() && begins.back() != 0 &&
         (open_begins.empty() || open_begins.back() == 0);
}

}  // namespace

Detectors watched_op_detectors() {
  return {
      .of_ops = {{"matmul_ceiling", {"conv", "linear", "matmul"}, computes_in_half},
                 {"softplus_cliff", {"softplus"}, computes_in_half},
                 {"log_sum_exp_cliff", {"reduce_log_sum_exp"}, computes_in_half},
                 {"large_angle", {"cos", "sin"}, computes_in_half},
                 {"round_from_1024", {"round"}, computes_in_half},
                 {"int8_weight_ceiling", {"linear", "matmul"}, has_int8_weights},
                 {"slice_offset_ceiling", {"slice_by_index", "slice_by_size"}, starts_inside_the_last_axis}}};
}

}  // namespace aneprof
