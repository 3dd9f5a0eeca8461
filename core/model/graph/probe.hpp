#pragma once

#include <boost/describe/enum.hpp>

#include <functional>
#include <string>
#include <vector>

#include "core/model/graph/graph.hpp"

namespace aneprof {

// Each statistic is one number that grows as the values get more dangerous. `lowest` is the least value
// negated, `magnitude` leaves out infinities, and `nan` and `infinite_half` are 1 or 0. The last says that a
// constant is one infinite float16.
BOOST_DEFINE_ENUM_CLASS(Statistic, highest, lowest, magnitude, nan, infinite_half)

// A probe watches one value of an op while the model runs.
struct Probe {
  // An empty parameter stands for the op's first result, before that is rounded to float16.
  std::string parameter;
  Statistic statistic = Statistic::magnitude;

  bool operator==(const Probe&) const = default;
};

using ProbePlan = std::function<std::vector<Probe>(const std::string& stage, const Operation& operation)>;

// Inside a loop, the value is the largest of any iteration. It is 0 for an op that did not run.
struct Reading {
  std::string stage;
  std::string op_name;
  std::string op_type;
  Probe probe;
  double value = 0;
};

// This is the smallest magnitude that rounds to infinity in float16.
constexpr double least_half_overflow = 65520;

}  // namespace aneprof
