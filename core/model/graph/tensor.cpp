#include "core/model/graph/tensor.hpp"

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

// An E5M2 float is the upper byte of a float16.
double read_e5m2(const char* byte) {
  return static_cast<double>(
      std::bit_cast<_Float16>(static_cast<std::uint16_t>(static_cast<std::uint8_t>(*byte) << 8)));
}

// An E4M3 float has no infinity, and its exponent's bias is 8 less than a float16's.
double read_e4m3(const char* byte) {
  const unsigned bits = static_cast<std::uint8_t>(*byte);
  if ((bits & 0x7FU) == 0x7FU) return std::numeric_limits<double>::quiet_NaN();
  return 256 * static_cast<double>(std::bit_cast<_Float16>(
                   static_cast<std::uint16_t>(((bits & 0x80U) << 8) | ((bits & 0x7FU) << 7))));
}

void refuse_to_write(char* /*byte*/, double /*value*/) {
  throw Error(ErrorCode::unsupported_model, "aneprof reads 8-bit floats only from a weight file.");
}

// A lookup table is used because most weights are float16, and not every processor converts them in hardware.
const std::vector<float>& every_half() {
  static const std::vector<float> table = [] {
    std::vector<float> values(std::size_t{1} << 16);
    for (std::size_t bits = 0; bits < values.size(); ++bits) {
      values[bits] = static_cast<float>(std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits)));
    }
    return values;
  }();
  return table;
}

// Moves the bits into a float's places, where a power of two makes up for the exponent's other bias.
double read_half(const char* bytes) {
  std::uint16_t bits = 0;
  std::memcpy(&bits, bytes, sizeof bits);
  if ((bits & 0x7C00U) == 0x7C00U) return static_cast<double>(std::bit_cast<_Float16>(bits));
  return std::bit_cast<float>(((bits & 0x8000U) << 16U) | ((bits & 0x7FFFU) << 13U)) * 0x1p112;
}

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

// Converts one element between its bytes and a double.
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
    case DataType::float8_e4m3: return {.size = 1, .read = read_e4m3, .write = refuse_to_write};
    case DataType::float8_e5m2: return {.size = 1, .read = read_e5m2, .write = refuse_to_write};
    case DataType::float16: return {.size = 2, .read = read_half, .write = codec<_Float16>.write};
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

std::optional<Error> fault_of_size(const Shape& shape) {
  double count = 1;
  for (const std::int64_t size : shape) {
    if (size != unknown_size) count *= static_cast<double>(size);
  }
  if (count <= most_elements) return std::nullopt;
  return Error(ErrorCode::invalid_model,
               "A tensor of shape {} has {:.2g} elements, which no machine can hold.", shape, count);
}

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

Tensor unpack_bits(std::string_view packed, int bits, bool is_signed, Shape shape) {
  const std::int64_t count = element_count(shape);
  if (bits < 1 || bits > 8 || count > std::ssize(packed) * 8 / bits) {
    throw Error(ErrorCode::invalid_model, "{} bytes cannot hold {}-bit values of shape {}.", packed.size(),
                bits, shape);
  }
  const unsigned limit = 1U << bits;
  std::string bytes(count, '\0');
  unsigned held = 0;
  int held_bits = 0;
  std::size_t next = 0;
  for (char& byte : bytes) {
    if (held_bits < bits) {
      held |= static_cast<unsigned>(static_cast<std::uint8_t>(packed[next++])) << held_bits;
      held_bits += 8;
    }
    const unsigned value = held & (limit - 1);
    byte = static_cast<char>(is_signed && value >= limit / 2 ? value - limit : value);
    held >>= bits;
    held_bits -= bits;
  }
  return {is_signed ? DataType::int8 : DataType::uint8, std::move(shape), std::move(bytes)};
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

Tensor Tensor::of_floats(Shape shape, std::span<const float> values) {
  return {DataType::float32, std::move(shape),
          std::string(reinterpret_cast<const char*>(values.data()), values.size_bytes())};
}

void Tensor::for_each_value(const std::function<void(double)>& visit) const {
  const Codec element = codec_of(type_);
  for (std::size_t offset = 0; offset < bytes_.size(); offset += element.size) {
    visit(element.read(&bytes_[offset]));
  }
}

std::vector<double> Tensor::numbers() const {
  const Codec element = codec_of(type_);
  std::vector<double> values(bytes_.size() / element.size);
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = element.read(&bytes_[index * element.size]);
  }
  return values;
}

std::vector<float> Tensor::floats() const {
  const Codec element = codec_of(type_);
  std::vector<float> values(bytes_.size() / element.size);
  const float* halves = type_ == DataType::float16 ? every_half().data() : nullptr;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(bytes_.data());
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = halves != nullptr ? halves[bytes[2 * index] | (bytes[(2 * index) + 1] << 8)]
                                      : static_cast<float>(element.read(&bytes_[index * element.size]));
  }
  return values;
}

std::vector<std::int64_t> Tensor::integers() const {
  std::vector<std::int64_t> values;
  for_each_value([&](double value) { values.push_back(from_double<std::int64_t>(value)); });
  return values;
}

Tensor Tensor::converted_to(DataType type) const& {
  if (type == type_) return *this;
  if (type == DataType::float32) return of_floats(shape_, floats());
  const Codec element = codec_of(type_);
  return generate(type, shape_, [element, next = bytes_.data()]() mutable {
    return element.read(std::exchange(next, next + element.size));
  });
}

Tensor Tensor::converted_to(DataType type) && {
  return type == type_ ? std::move(*this) : converted_to(type);
}

}  // namespace aneprof
