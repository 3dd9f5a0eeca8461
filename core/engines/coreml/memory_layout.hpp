#pragma once

#include <cstdint>
#include <span>

#include "core/model/graph/tensor.hpp"

// These functions copy between aneprof's packed tensors and Core ML's memory, which may have gaps. Each one
// checks that the memory is as large as its layout says.
namespace aneprof::coreml {

// `strides` are in elements, not bytes.
void write_strided(const Tensor& tensor, const Shape& strides, std::span<char> memory);
Tensor read_strided(DataType type, const Shape& shape, const Shape& strides, std::span<const char> memory);

// The values are Core Video's four-character codes.
enum class PixelFormat : std::uint32_t {
  bgra = 0x42475241,
  gray = 0x4C303038,
  gray_float16 = 0x4C303068,
};

// Core ML takes both RGB and BGR images as BGRA.
PixelFormat pixel_format_of(const Feature& image);

struct PixelRows {
  PixelFormat format = PixelFormat::bgra;
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t bytes_per_row = 0;
  char* memory = nullptr;
};

// An image's tensor is [1, channels, height, width], with its channels in the order of the model's colour
// space.
void write_pixels(const Tensor& pixels, const Feature& image, const PixelRows& rows);
Tensor read_pixels(const Feature& image, const PixelRows& rows);

}  // namespace aneprof::coreml
