#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/documents/model.hpp"
#include "core/model/graph/data_type.hpp"
#include "core/values/error.hpp"

namespace aneprof {

// No machine could hold a larger tensor.
constexpr double most_elements = 1e15;

// Returns an error if the shape's known sizes alone multiply to more than `most_elements`.
std::optional<Error> fault_of_size(const Shape& shape);

// Both counts throw Error(invalid_model) for a size that is negative or overflows.
std::int64_t element_count(const Shape& shape);
std::int64_t byte_count(DataType type, const Shape& shape);

// Returns whether the type can hold the number: exactly for an integer type, and otherwise without overflow.
bool can_hold(DataType type, double value);

class Tensor;

// Unpacks values of `bits` bits each, starting at each byte's lowest bit, into a uint8 or int8 tensor.
Tensor unpack_bits(std::string_view packed, int bits, bool is_signed, Shape shape);

// Holds numbers in row-major order. The byte count always matches the type and the shape.
class Tensor {
 public:
  Tensor(DataType type, Shape shape, std::string bytes);

  static Tensor generate(DataType type, Shape shape, const std::function<double()>& next_value);
  static Tensor of_numbers(DataType type, Shape shape, std::span<const double> values);
  static Tensor of_integers(Shape shape, std::span<const std::int64_t> values);

  static Tensor of_floats(Shape shape, std::span<const float> values);

  DataType type() const { return type_; }
  const Shape& shape() const { return shape_; }
  const std::string& bytes() const { return bytes_; }
  char* data() { return bytes_.data(); }

  void for_each_value(const std::function<void(double)>& visit) const;
  std::vector<double> numbers() const;
  std::vector<float> floats() const;
  std::vector<std::int64_t> integers() const;

  // Clamps a value that is outside an integer type's range.
  Tensor converted_to(DataType type) const&;
  Tensor converted_to(DataType type) &&;

 private:
  DataType type_;
  Shape shape_;
  std::string bytes_;
};

}  // namespace aneprof
