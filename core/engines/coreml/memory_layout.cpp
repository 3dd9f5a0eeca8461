#include "core/engines/coreml/memory_layout.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/values/error.hpp"

namespace aneprof::coreml {
namespace {

// Calls `copy` with each element's byte offset in a packed tensor and in the strided memory.
template <class Copy>
void for_each_element(const Shape& shape, const Shape& strides, std::int64_t origin,
                      std::int64_t element_bytes, std::size_t memory_bytes, Copy copy) {
  const std::int64_t count = element_count(shape);
  Shape position(shape.size());
  std::int64_t offset = origin;
  for (std::int64_t index = 0; index < count; ++index) {
    if (strides.size() != shape.size() || offset < 0 ||
        std::cmp_greater((offset + 1) * element_bytes, memory_bytes)) {
      throw Error(ErrorCode::predict_failed, "Core ML gave {} bytes for the shape {} with the strides {}.",
                  memory_bytes, shape, strides);
    }
    copy(index * element_bytes, offset * element_bytes);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++position[axis] < shape[axis]) break;
      offset -= strides[axis] * std::exchange(position[axis], 0);
    }
  }
}

void write_from(const Tensor& tensor, const Shape& strides, std::int64_t origin, std::span<char> memory) {
  const std::int64_t size = byte_count(tensor.type(), {});
  for_each_element(tensor.shape(), strides, origin, size, memory.size(),
                   [&](std::int64_t packed, std::int64_t strided) {
                     std::memcpy(memory.data() + strided, tensor.bytes().data() + packed, size);
                   });
}

Tensor read_from(DataType type, const Shape& shape, const Shape& strides, std::int64_t origin,
                 std::span<const char> memory) {
  const std::int64_t size = byte_count(type, {});
  std::string bytes(byte_count(type, shape), '\0');
  for_each_element(shape, strides, origin, size, memory.size(),
                   [&](std::int64_t packed, std::int64_t strided) {
                     std::memcpy(bytes.data() + packed, memory.data() + strided, size);
                   });
  return {type, shape, std::move(bytes)};
}

// Describes rows of pixels as a strided tensor.
struct PixelView {
  DataType type;
  Shape shape;
  Shape strides;
  std::int64_t origin = 0;
  std::span<char> memory;
};

PixelView view_of(const Feature& image, const PixelRows& rows) {
  const std::span memory(rows.memory, static_cast<std::size_t>(rows.height * rows.bytes_per_row));
  const Shape gray_shape = {1, 1, rows.height, rows.width};
  switch (rows.format) {
    case PixelFormat::gray: return {DataType::uint8, gray_shape, {0, 0, rows.bytes_per_row, 1}, 0, memory};
    case PixelFormat::gray_float16:
      return {DataType::float16, gray_shape, {0, 0, rows.bytes_per_row / 2, 1}, 0, memory};
    case PixelFormat::bgra: {
      // Red is a pixel's third byte, so RGB starts there and steps backwards.
      const bool is_rgb = image.color_space != "bgr";
      return {DataType::uint8,
              {1, 3, rows.height, rows.width},
              {0, is_rgb ? -1 : 1, rows.bytes_per_row, 4},
              is_rgb ? 2 : 0,
              memory};
    }
  }
  throw Error(ErrorCode::predict_failed,
              "The image {:?} has the pixel format {:#x}, which aneprof does not read.", image.name,
              static_cast<std::uint32_t>(rows.format));
}

Tensor rounded(const Tensor& pixels) {
  std::vector<double> values = pixels.numbers();
  std::ranges::transform(values, values.begin(), [](double value) { return std::round(value); });
  return Tensor::of_numbers(DataType::float32, pixels.shape(), values);
}

}  // namespace

void write_strided(const Tensor& tensor, const Shape& strides, std::span<char> memory) {
  write_from(tensor, strides, 0, memory);
}

Tensor read_strided(DataType type, const Shape& shape, const Shape& strides, std::span<const char> memory) {
  return read_from(type, shape, strides, 0, memory);
}

PixelFormat pixel_format_of(const Feature& image) {
  if (image.color_space != "grayscale") return PixelFormat::bgra;
  return image.dtype == name_of(DataType::float16) ? PixelFormat::gray_float16 : PixelFormat::gray;
}

void write_pixels(const Tensor& pixels, const Feature& image, const PixelRows& rows) {
  const PixelView view = view_of(image, rows);
  // The fill sets the alpha bytes, so that every pixel is opaque.
  std::ranges::fill(view.memory, '\xff');
  write_from((is_floating(view.type) ? pixels : rounded(pixels)).converted_to(view.type), view.strides,
             view.origin, view.memory);
}

Tensor read_pixels(const Feature& image, const PixelRows& rows) {
  const PixelView view = view_of(image, rows);
  return read_from(view.type, view.shape, view.strides, view.origin, view.memory);
}

}  // namespace aneprof::coreml
