#include "core/model/tensor.hpp"

#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>
#include <utility>

namespace aneprof {
namespace {

static_assert(std::endian::native == std::endian::little, "Every format that we read is little-endian");

struct BrainFloat {
  std::uint16_t high_bits = 0;

  BrainFloat() = default;
  explicit BrainFloat(double value)
      : high_bits(std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 16) {}
  explicit operator double() const {
    return std::bit_cast<float>(static_cast<std::uint32_t>(high_bits) << 16);
  }
};

template <class Element>
Element from_double(double value) {
  if constexpr (std::is_integral_v<Element>) {
    using Limits = std::numeric_limits<Element>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<double>(Limits::min())) return Limits::min();
    if (value >= static_cast<double>(Limits::max())) return Limits::max();
  }
  return static_cast<Element>(value);
}

// Moves one element between its bytes and a double.
struct Codec {
  std::size_t size;
  double (*read)(const char*);
  void (*write)(char*, double);
};

template <class Element>
constexpr Codec codec = {
    .size = sizeof(Element),
    .read =
        [](const char* bytes) {
          Element element{};
          std::memcpy(&element, bytes, sizeof element);
          return static_cast<double>(element);
        },
    .write =
        [](char* bytes, double value) {
          const auto element = from_double<Element>(value);
          std::memcpy(bytes, &element, sizeof element);
        },
};

Codec codec_of(DataType type) {
  switch (type) {
    case DataType::boolean:
      return {.size = 1, .read = codec<std::uint8_t>.read, .write = [](char* bytes, double value) {
                *bytes = value == 0 ? 0 : 1;
              }};
    case DataType::float16: return codec<_Float16>;
    case DataType::bfloat16: return codec<BrainFloat>;
    case DataType::float32: return codec<float>;
    case DataType::float64: return codec<double>;
    case DataType::int8: return codec<std::int8_t>;
    case DataType::int16: return codec<std::int16_t>;
    case DataType::int32: return codec<std::int32_t>;
    case DataType::int64: return codec<std::int64_t>;
    case DataType::uint8: return codec<std::uint8_t>;
    case DataType::uint16: return codec<std::uint16_t>;
    case DataType::uint32: return codec<std::uint32_t>;
    case DataType::uint64: return codec<std::uint64_t>;
    default:
      throw Error(ErrorCode::unsupported_model, "aneprof cannot compute with {} values.", name_of(type));
  }
}

std::int64_t checked_product(std::int64_t left, std::int64_t right, const Shape& shape) {
  std::int64_t product = 0;
  if (right < 0 || __builtin_mul_overflow(left, right, &product)) {
    throw Error(ErrorCode::invalid_model, "No tensor can have the shape {}.", shape);
  }
  return product;
}

}  // namespace

std::int64_t element_count(const Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t size : shape) {
    count = checked_product(count, size, shape);
  }
  return count;
}

std::int64_t byte_count(DataType type, const Shape& shape) {
  const std::int64_t bits = checked_product(element_count(shape), facts_of(type).bits, shape);
  return (bits / 8) + (bits % 8 == 0 ? 0 : 1);
}

bool can_hold(DataType type, double value) {
  const Codec element = codec_of(type);
  std::array<char, sizeof(double)> bytes{};
  element.write(bytes.data(), value);
  const double held = element.read(bytes.data());
  return is_floating(type) ? std::isfinite(held) == std::isfinite(value) : held == value;
}

Tensor::Tensor(DataType type, Shape shape, std::string bytes)
    : type_(type), shape_(std::move(shape)), bytes_(std::move(bytes)) {
  const std::int64_t expected = byte_count(type_, shape_);
  if (std::ssize(bytes_) != expected) {
    throw Error(ErrorCode::invalid_model, "A {} tensor of shape {} needs {} bytes, but has {}.",
                name_of(type_), shape_, expected, bytes_.size());
  }
}

Tensor Tensor::generate(DataType type, Shape shape, const std::function<double()>& next_value) {
  const Codec element = codec_of(type);
  std::string bytes(byte_count(type, shape), '\0');
  for (std::size_t offset = 0; offset < bytes.size(); offset += element.size) {
    element.write(&bytes[offset], next_value());
  }
  return {type, std::move(shape), std::move(bytes)};
}

Tensor Tensor::of_numbers(DataType type, Shape shape, std::span<const double> values) {
  if (std::ssize(values) != element_count(shape)) {
    throw Error(ErrorCode::invalid_model, "A tensor of shape {} has {} values.", shape, values.size());
  }
  return generate(type, std::move(shape), [next = values.begin()]() mutable { return *next++; });
}

Tensor Tensor::of_integers(Shape shape, std::span<const std::int64_t> values) {
  return {DataType::int64, std::move(shape),
          std::string(reinterpret_cast<const char*>(values.data()), values.size_bytes())};
}

void Tensor::for_each_value(const std::function<void(double)>& visit) const {
  const Codec element = codec_of(type_);
  for (std::size_t offset = 0; offset < bytes_.size(); offset += element.size) {
    visit(element.read(&bytes_[offset]));
  }
}

std::vector<double> Tensor::numbers() const {
  std::vector<double> values;
  for_each_value([&](double value) { values.push_back(value); });
  return values;
}

std::vector<std::int64_t> Tensor::integers() const {
  std::vector<std::int64_t> values;
  for_each_value([&](double value) { values.push_back(from_double<std::int64_t>(value)); });
  return values;
}

Tensor Tensor::converted_to(DataType type) const& {
  if (type == type_) return *this;
  const Codec element = codec_of(type_);
  return generate(type, shape_, [element, next = bytes_.data()]() mutable {
    return element.read(std::exchange(next, next + element.size));
  });
}

Tensor Tensor::converted_to(DataType type) && {
  return type == type_ ? std::move(*this) : converted_to(type);
}

}  // namespace aneprof
