#include "core/fallback/cost_estimate.hpp"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "core/text/among.hpp"

namespace aneprof {
namespace {

// These figures are fitted to the estimates and the choices that Core ML recorded on an M1 and an M4.
// docs/reference/fallback.md has the method.

constexpr double ms_at_one_giga = 1e-6;

// Rates are in billions (10^9) a second, on the CPU and on the Neural Engine.
struct Rates {
  double cpu;
  double ane;

  Cost cost_of(double amount) const {
    return {.cpu = amount * ms_at_one_giga / cpu, .ane = amount * ms_at_one_giga / ane};
  }
};

// These rates count multiply-adds. Core ML assumes a higher rate for an op that does more work per byte.
constexpr Rates convolution_at_one_place{.cpu = 10, .ane = 215};
constexpr Rates thin_convolution{.cpu = 15.4, .ane = 215};
constexpr Rates thin_linear{.cpu = 11.3, .ane = 290};
constexpr Rates ordinary_product{.cpu = 148, .ane = 2980};
constexpr Rates matrix_product{.cpu = 500, .ane = 1500};
// Core ML sees no gain in moving these two, so they go where their neighbours are.
constexpr Rates linear_of_one_row{.cpu = 215, .ane = 215};
constexpr Rates fused_attention{.cpu = 1500, .ane = 1500};
constexpr Rates dense_convolution{.cpu = 370, .ane = 5780};
constexpr Rates transposed_convolution{.cpu = 7.9, .ane = 1900};

// These rates count the bytes read and written.
constexpr Rates moving{.cpu = 60.8, .ane = 73};
constexpr Rates rectifying{.cpu = 100, .ane = 100};
constexpr Rates combining{.cpu = 86, .ane = 198};
constexpr Rates gathering{.cpu = 24.5, .ane = 73};

double bytes_of(const std::vector<TensorFacts>& tensors) {
  double bytes = 0;
  for (const TensorFacts& tensor : tensors) {
    bytes += tensor.elements * facts_of(tensor.type).bits / 8;
  }
  return bytes;
}

double last_size(const TensorFacts& tensor, std::size_t place = 1) {
  return tensor.guessed_size_from_end(place);
}

// Returns the number of weights for each index of the first axis.
double fan_of(const TensorFacts& weight) {
  return weight.elements / last_size(weight, std::max<std::size_t>(weight.shape.size(), 1));
}

bool is_linear_of_one_row(const OpFacts& op) {
  return op.type() == "linear" && op.input("x").elements <= last_size(op.input("x"));
}

Rates arithmetic_rates(const OpFacts& op, double work_for_a_byte) {
  const std::string& type = op.type();
  if (type == "conv_transpose") return transposed_convolution;
  if (type == "scaled_dot_product_attention") return fused_attention;
  if (is_linear_of_one_row(op)) return linear_of_one_row;
  if (is_among(type, {"gru", "linear", "lstm", "rnn"}))
    return work_for_a_byte < 48 ? thin_linear : ordinary_product;
  if (type != "conv") return matrix_product;
  // At one place, each weight is read for a single multiply-add.
  if (multiply_adds(op) <= op.input("weight").elements) return convolution_at_one_place;
  if (work_for_a_byte < 8) return thin_convolution;
  return work_for_a_byte < 64 ? ordinary_product : dense_convolution;
}

Rates memory_rates(const std::string& type) {
  if (type == "relu") return rectifying;
  if (is_among(type, {"add", "maximum", "minimum", "mul", "real_div", "sub"})) return combining;
  return type.starts_with("gather") ? gathering : moving;
}

}  // namespace

double multiply_adds(const OpFacts& op) {
  const std::string& type = op.type();
  const TensorFacts& x = op.input("x");
  const double results = op.outputs.empty() ? 0 : op.outputs.front().elements;
  if (is_among(type, {"conv", "linear"})) return results * fan_of(op.input("weight"));
  if (type == "conv_transpose") return x.elements * fan_of(op.input("weight"));
  if (type == "matmul") return results * last_size(x, op.transposes_x ? 2 : 1);
  if (type == "einsum") return results * last_size(op.input("values"));
  if (type == "scaled_dot_product_attention")
    return (op.input("query").elements + results) * last_size(op.input("key"), 2);
  if (!is_among(type, {"gru", "lstm", "rnn"})) return 0;
  double weights = 0;
  for (const TensorFacts& input : op.inputs) {
    if (input.parameter.starts_with("weight")) weights += input.elements;
  }
  return x.elements / last_size(x) * weights;
}

double bytes_moved(const OpFacts& op) {
  // The ops inside a block have costs of their own, and a shape is known without reading the tensor.
  if (!op.operation->blocks.empty() || op.type() == "shape") return 0;
  // A gather reads only the rows that it returns.
  if (op.type().starts_with("gather")) return bytes_of({op.input("indices")}) + (2 * bytes_of(op.outputs));
  return bytes_of(op.inputs) + bytes_of(op.outputs);
}

std::optional<Cost> cost_as_a_convolution(const OpFacts& op) {
  return is_linear_of_one_row(op) ? std::optional(convolution_at_one_place.cost_of(multiply_adds(op)))
                                  : std::nullopt;
}

Cost estimate_cost(const OpFacts& op) {
  const double bytes = bytes_moved(op);
  const double work = multiply_adds(op);
  const Cost of_bytes = memory_rates(op.type()).cost_of(bytes);
  if (work == 0) return of_bytes;
  const Cost of_work = arithmetic_rates(op, work / std::max(bytes, 1.0)).cost_of(work);
  return op.type() == "matmul"
             ? Cost{.cpu = std::max(of_work.cpu, of_bytes.cpu), .ane = std::max(of_work.ane, of_bytes.ane)}
             : of_work;
}

}  // namespace aneprof
