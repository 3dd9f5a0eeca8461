#include "core/model/graph/data_type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace aneprof {
namespace {

using enum DataType;

constexpr auto all_facts = std::to_array<DataTypeFacts>({
    {unknown, "unknown", 0, 0, 0, "", ""},
    {string, "string", 0, 2, 8, "", "string"},
    {boolean, "bool", 8, 1, 9, "b1", "bool"},
    {float8_e4m3, "float8_e4m3", 8, 40, 17, "", "fp8e4m3fn"},
    {float8_e5m2, "float8_e5m2", 8, 41, 19, "", "fp8e5m2"},
    {float16, "float16", 16, 10, 10, "f2", "fp16"},
    {bfloat16, "bfloat16", 16, 13, 16, "", "bf16"},
    {float32, "float32", 32, 11, 1, "f4", "fp32"},
    {float64, "float64", 64, 12, 11, "f8", "fp64"},
    {int4, "int4", 4, 25, 22, "", "int4"},
    {int8, "int8", 8, 21, 3, "i1", "int8"},
    {int16, "int16", 16, 22, 5, "i2", "int16"},
    {int32, "int32", 32, 23, 6, "i4", "int32"},
    {int64, "int64", 64, 24, 7, "i8", "int64"},
    {uint1, "uint1", 1, 37, 0, "", "uint1"},
    {uint2, "uint2", 2, 36, 0, "", "uint2"},
    {uint3, "uint3", 3, 39, 0, "", "uint3"},
    {uint4, "uint4", 4, 35, 21, "", "uint4"},
    {uint6, "uint6", 6, 38, 0, "", "uint6"},
    {uint8, "uint8", 8, 31, 2, "u1", "uint8"},
    {uint16, "uint16", 16, 32, 4, "u2", "uint16"},
    {uint32, "uint32", 32, 33, 12, "u4", "uint32"},
    {uint64, "uint64", 64, 34, 13, "u8", "uint64"},
});

template <class Key>
const DataTypeFacts& find_by(Key DataTypeFacts::* column, Key key) {
  const auto found = std::ranges::find(all_facts, key, column);
  return found == all_facts.end() ? all_facts.front() : *found;
}

}  // namespace

const DataTypeFacts& facts_of(DataType type) {
  return find_by(&DataTypeFacts::type, type);
}

DataType data_type_named(std::string_view name) {
  return find_by(&DataTypeFacts::name, name).type;
}

DataType data_type_from_mil(int code) {
  return find_by(&DataTypeFacts::mil_code, code).type;
}

DataType data_type_from_mil_name(std::string_view name) {
  return find_by(&DataTypeFacts::mil_name, name).type;
}

DataType unpacked_type(DataType type) {
  const int bits = facts_of(type).bits;
  if (bits == 0 || bits >= 8) return type;
  return type == int4 ? int8 : uint8;
}

DataType data_type_from_onnx(int code) {
  return find_by(&DataTypeFacts::onnx_code, code).type;
}

DataType data_type_from_npy(std::string_view code) {
  return find_by(&DataTypeFacts::npy_code, code).type;
}

float rounded_to_half(float value) {
  constexpr float least_overflow = 65520;
  if (std::abs(value) >= least_overflow) return std::copysign(std::numeric_limits<float>::infinity(), value);
  if (std::abs(value) < 0x1p-14F) return std::nearbyint(value * 0x1p24F) * 0x1p-24F;
  // A float32 has 13 more bits of mantissa. A tie goes to the even neighbour.
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return std::bit_cast<float>((bits + 0xFFFU + ((bits >> 13U) & 1U)) & ~0x1FFFU);
}

}  // namespace aneprof
