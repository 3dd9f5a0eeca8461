#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace aneprof {

enum class DataType : std::uint8_t {
  unknown,
  string,
  boolean,
  float8_e4m3,
  float8_e5m2,
  float16,
  bfloat16,
  float32,
  float64,
  int4,
  int8,
  int16,
  int32,
  int64,
  uint1,
  uint2,
  uint3,
  uint4,
  uint6,
  uint8,
  uint16,
  uint32,
  uint64,
};

// Gives a type's name or code in each format. The value is 0 or "" for a format that lacks the type.
struct DataTypeFacts {
  DataType type = DataType::unknown;
  std::string_view name;
  int bits = 0;
  int mil_code = 0;
  int onnx_code = 0;
  std::string_view npy_code;
  std::string_view mil_name;
};

const DataTypeFacts& facts_of(DataType type);
inline std::string name_of(DataType type) {
  return std::string(facts_of(type).name);
}

// These lookups return DataType::unknown if no type matches.
DataType data_type_named(std::string_view name);
DataType data_type_from_mil(int code);
DataType data_type_from_mil_name(std::string_view name);
DataType data_type_from_onnx(int code);
DataType data_type_from_npy(std::string_view code);

constexpr bool is_floating(DataType type) {
  return type >= DataType::float8_e4m3 && type <= DataType::float64;
}

// Returns the type that a type of under eight bits is unpacked to. Any other type is returned unchanged.
DataType unpacked_type(DataType type);

// Rounds to the nearest float16, without the cost of a Tensor.
float rounded_to_half(float value);

}  // namespace aneprof
