#pragma once

#include <array>
#include <span>

#include "core/documents/accuracy.hpp"
#include "core/documents/model.hpp"
#include "core/model/graph/tensor.hpp"

namespace aneprof {

// Holds one output against its expected values, a sample at a time.
class OutputScore {
 public:
  OutputScore(std::string name, FeatureKind kind) : kind_(kind), accuracy_{.name = std::move(name)} {}

  void add(const Tensor& actual, const Tensor& expected, bool is_padded);

  // Only counts the values that are NaN or infinite. They are new if all of the expected ones were finite.
  // In an output with no counterpart, -inf is taken for a mask.
  void add_without_comparing(const Tensor& actual, bool expected_is_finite);

  OutputAccuracy& notes() { return accuracy_; }
  OutputAccuracy result() const;

 private:
  struct Energies {
    double signal = 0;
    double noise = 0;
  };

  void add_rankings(std::span<const double> actual, std::span<const double> expected, const Shape& shape);

  FeatureKind kind_;
  OutputAccuracy accuracy_;
  // Padded samples are summed apart, at index 1, because a large fill value in them would drown any error.
  std::array<Energies, 2> energies_;
  double largest_error_ = 0;
  std::int64_t new_non_finite_ = 0;
  std::int64_t values_ = 0;
  std::int64_t compared_ = 0;
  std::int64_t equal_ = 0;
  bool is_whole_ = false;
  std::int64_t rows_ = 0;
  std::int64_t same_winners_ = 0;
  std::int64_t rows_with_a_top_five_ = 0;
  std::int64_t shared_in_top_five_ = 0;
};

}  // namespace aneprof
