#include "core/model/graph/decompress.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <map>

namespace aneprof {
namespace {

class Parameters {
 public:
  Parameters(const Operation& operation, const ParameterLoader& load) : operation_(operation), load_(load) {}

  std::optional<Tensor> find(const std::string& name) const { return load_(name); }

  Tensor get(const std::string& name) const {
    std::optional<Tensor> value = find(name);
    if (!value) refuse("has no " + name);
    return std::move(*value);
  }

  std::size_t axis(const std::string& name, std::size_t rank) const {
    const std::vector<std::int64_t> values = get(name).integers();
    const auto signed_rank = static_cast<std::int64_t>(rank);
    if (values.size() != 1 || values[0] < -signed_rank || values[0] >= signed_rank)
      refuse(fmt::format("has {} {} for rank {}", name, values, rank));
    return (values[0] + signed_rank) % signed_rank;
  }

  [[noreturn]] void refuse(const std::string& fault) const {
    throw Error(ErrorCode::invalid_model, "The {} op {:?} {}.", operation_.type, operation_.name(), fault);
  }

 private:
  const Operation& operation_;
  const ParameterLoader& load_;
};

// Divides `shape` evenly into a grid of blocks, and visits each element with its own index and its block's.
template <class Visit>
void for_each_in_blocks(const Parameters& op, const Shape& shape, const Shape& grid, Visit visit) {
  const auto divides = [](std::int64_t size, std::int64_t blocks) {
    return blocks > 0 && size % blocks == 0;
  };
  if (!std::ranges::equal(shape, grid, divides))
    op.refuse(fmt::format("cannot divide the shape {} into {} blocks", shape, grid));
  const std::int64_t count = element_count(shape);
  const std::int64_t run = shape.empty() ? 1 : shape.back() / grid.back();
  for (std::int64_t start = 0; start < count; start += run) {
    std::int64_t block = 0;
    std::int64_t rest = start;
    std::int64_t stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis], stride *= grid[axis]) {
      block += rest % shape[axis] / (shape[axis] / grid[axis]) * stride;
    }
    for (std::int64_t index = start; index < start + run; ++index) {
      visit(index, block);
    }
  }
}

// `grid` has one block for each of the parameter's values.
template <class Combine>
void combine_blocks(const Parameters& op, std::vector<float>& values, const Shape& shape,
                    const Tensor& parameter, const Shape& grid, Combine combine) {
  const std::vector<float> by_block = parameter.floats();
  if (std::ssize(by_block) != element_count(grid))
    op.refuse(fmt::format("has a parameter of shape {} for data of shape {}", parameter.shape(), shape));
  for_each_in_blocks(op, shape, grid, [&](std::int64_t index, std::int64_t block) {
    values[index] = combine(values[index], by_block[block]);
  });
}

Tensor shift_and_scale(const Parameters& op, const Tensor& data, const char* offset_name,
                       const std::function<Shape(const Tensor&)>& grid_of) {
  std::vector<float> values = data.floats();
  if (const std::optional<Tensor> offset = op.find(offset_name))
    combine_blocks(op, values, data.shape(), *offset, grid_of(*offset), std::minus());
  const Tensor scale = op.get("scale");
  combine_blocks(op, values, data.shape(), scale, grid_of(scale), std::multiplies());
  return Tensor::of_floats(data.shape(), values);
}

Tensor look_up(const Parameters& op, const Tensor& indices, const Tensor& table, const Shape& table_shape) {
  const Shape& shape = indices.shape();
  if (table_shape.size() != shape.size() + 2)
    op.refuse(fmt::format("has a table of shape {} for indices of shape {}", table.shape(), shape));
  const std::int64_t palette_size = table_shape[shape.size()];
  const std::int64_t vector_size = table_shape.back();
  // Each entry's vector is laid along one axis, whose stride is `inner`.
  Shape dense_shape = shape;
  std::int64_t inner = 1;
  if (vector_size != 1) {
    const std::size_t axis = op.axis("vector_axis", shape.size());
    dense_shape[axis] *= vector_size;
    inner = element_count({shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1, shape.end()});
  }
  const std::vector<float> entries = table.floats();
  const Tensor bytes = indices.converted_to(DataType::uint8);
  std::vector<float> values(element_count(dense_shape));
  for_each_in_blocks(
      op, shape, {table_shape.begin(), table_shape.end() - 2}, [&](std::int64_t index, std::int64_t block) {
        const std::int64_t entry = static_cast<std::uint8_t>(bytes.bytes()[index]);
        if (entry >= palette_size)
          op.refuse(fmt::format("has the index {} into a table of {}", entry, palette_size));
        const std::int64_t first =
            vector_size == 1 ? index : (index / inner * inner * vector_size) + (index % inner);
        for (std::int64_t part = 0; part < vector_size; ++part) {
          values[first + (part * inner)] = entries[(((block * palette_size) + entry) * vector_size) + part];
        }
      });
  return Tensor::of_floats(dense_shape, values);
}

Tensor spread(const Parameters& op, const Tensor& nonzero, const Tensor& mask) {
  const std::vector<float> given = nonzero.floats();
  std::vector<float> values = mask.floats();
  const auto wanted = std::ssize(values) - std::ranges::count(values, 0.0F);
  if (wanted != std::ssize(given))
    op.refuse(fmt::format("has {} values for a mask that marks {}", given.size(), wanted));
  auto next = given.begin();
  for (float& value : values) {
    if (value != 0) value = *next++;
  }
  return Tensor::of_floats(mask.shape(), values);
}

Tensor marked_values(const Tensor& dense, const Tensor& mask) {
  const std::vector<float> marks = mask.floats();
  std::vector<float> values = dense.floats();
  std::size_t kept = 0;
  for (std::size_t index = 0; index < marks.size(); ++index) {
    if (marks[index] != 0) values[kept++] = values[index];
  }
  values.resize(kept);
  return Tensor::of_floats({std::ssize(values)}, values);
}

Tensor affine_dequantize(const Parameters& op, std::size_t /*output*/) {
  const Tensor data = op.get("quantized_data");
  return shift_and_scale(op, data, "zero_point", [&](const Tensor& parameter) {
    Shape grid(data.shape().size(), 1);
    if (const std::int64_t count = element_count(parameter.shape()); count != 1)
      grid[op.axis("axis", grid.size())] = count;
    return grid;
  });
}

Tensor blockwise_shift_scale(const Parameters& op, std::size_t /*output*/) {
  return shift_and_scale(op, op.get("data"), "offset", &Tensor::shape);
}

Tensor cast(const Parameters& op, std::size_t /*output*/) {
  return op.get("source_val").converted_to(DataType::float32);
}

// Before iOS 18, this op and sparse_to_dense have a `shape`, and a flat, bit-packed array of indices or mask.
Tensor lut_to_dense(const Parameters& op, std::size_t /*output*/) {
  const Tensor table = op.get("lut");
  const std::optional<Tensor> shape = op.find("shape");
  if (!shape) return look_up(op, op.get("indices"), table, table.shape());
  const std::int64_t palette_size = element_count(table.shape());
  const Tensor indices =
      unpack_bits(op.get("indices").bytes(), std::countr_zero(static_cast<std::uint64_t>(palette_size)),
                  false, shape->integers());
  Shape table_shape(indices.shape().size(), 1);
  table_shape.insert(table_shape.end(), {palette_size, 1});
  return look_up(op, indices, table, table_shape);
}

Tensor sparse_to_dense(const Parameters& op, std::size_t /*output*/) {
  const std::optional<Tensor> shape = op.find("shape");
  return spread(op, op.get("nonzero_data"),
                shape ? unpack_bits(op.get("mask").bytes(), 1, false, shape->integers()) : op.get("mask"));
}

// This op and sparse_blockwise_shift_scale have two outputs: a mask, and the values that the mask marks.
Tensor lut_to_sparse(const Parameters& op, std::size_t output) {
  const Tensor table = op.get("lut");
  const Tensor index_mask = op.get("indices_mask");
  if (table.shape().empty()) op.refuse("has a scalar as its table");
  // A table of zeros and ones widens the mask as the vectors widen the data.
  Shape widening_shape(index_mask.shape().size(), 1);
  widening_shape.insert(widening_shape.end(), {2, table.shape().back()});
  std::vector<float> widening(table.shape().back(), 0);
  widening.resize(2 * widening.size(), 1);
  Tensor mask = look_up(op, index_mask, Tensor::of_floats(widening_shape, widening), widening_shape);
  if (output == 0) return mask;
  return marked_values(
      look_up(op, spread(op, op.get("indices_nonzero_data"), index_mask), table, table.shape()), mask);
}

Tensor sparse_blockwise_shift_scale(const Parameters& op, std::size_t output) {
  Tensor mask = op.get("data_mask");
  if (output == 0) return mask;
  return marked_values(
      shift_and_scale(op, spread(op, op.get("nonzero_data"), mask), "offset", &Tensor::shape), mask);
}

const std::map<std::string, Tensor (*)(const Parameters&, std::size_t)>& decompressors() {
  static const std::map<std::string, Tensor (*)(const Parameters&, std::size_t)> table = {
      {"constexpr_affine_dequantize", affine_dequantize},
      {"constexpr_blockwise_shift_scale", blockwise_shift_scale},
      {"constexpr_cast", cast},
      {"constexpr_lut_to_dense", lut_to_dense},
      {"constexpr_lut_to_sparse", lut_to_sparse},
      {"constexpr_sparse_blockwise_shift_scale", sparse_blockwise_shift_scale},
      {"constexpr_sparse_to_dense", sparse_to_dense}};
  return table;
}

}  // namespace

std::vector<std::string> decompressed_op_types() {
  std::vector<std::string> types;
  for (const auto& [type, decompressor] : decompressors()) {
    types.push_back(type);
  }
  return types;
}

Tensor decompress(const Operation& operation, std::size_t output, const ParameterLoader& load) {
  const Parameters parameters(operation, load);
  const auto decompressor = decompressors().find(operation.type);
  if (decompressor == decompressors().end()) parameters.refuse("is no compression that aneprof knows");
  return decompressor->second(parameters, output);
}

}  // namespace aneprof
