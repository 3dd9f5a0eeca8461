#pragma once

#include <boost/describe/enum.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/chip.hpp"
#include "core/documents/machine.hpp"
#include "core/documents/model.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(GraphChange, same, changed, unknown)
// Weights that differ only in their precision or their layout are the same.
BOOST_DEFINE_ENUM_CLASS(WeightChange, same, recompressed, changed, unknown)
BOOST_DEFINE_ENUM_CLASS(PartChange, added, removed, renamed, retyped, reshaped, changed)

struct InterfaceChange {
  // The part is "input", "output", "state" or "function".
  std::string part;
  std::string name;
  Omittable<std::string> function;
  PartChange change = PartChange::changed;
  // This is true if an app that was written for the base may no longer work.
  bool is_breaking = false;
  std::string detail;
};

struct PropertyChange {
  std::string name;
  std::string base;
  std::string candidate;
  bool is_breaking = false;
};

// A `retyped` op differs only in its precision.
struct OpChange {
  PartChange change = PartChange::changed;
  std::string name;
  std::string type;
  Omittable<std::string> stage;
  Omittable<std::string> function;
  Omittable<std::string> base_name;
  Omittable<std::string> detail;
};

struct OpChangeCounts {
  std::int64_t same = 0;
  std::int64_t added = 0;
  std::int64_t removed = 0;
  std::int64_t changed = 0;
  std::int64_t retyped = 0;
  // This is how many more casts between precisions the candidate has. They count as no ops above.
  std::int64_t casts = 0;
};

// Compares a weight of the candidate with the base's, after decompressing both.
struct WeightDifference {
  std::string op;
  std::string type;
  std::string parameter;
  std::string base_storage;
  std::string storage;
  double snr_db = 0;
};

struct MovedOp {
  std::string name;
  std::string type;
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  Device from = Device::cpu;
  Device to = Device::cpu;
};

struct SlowerOp {
  std::string name;
  std::string type;
  ComputeUnits compute_units = ComputeUnits::cpu_only;
  // The ratio is null for an op that the base lacks.
  std::optional<double> ratio;
  // This is the op's extra cost, as a share of the cost of the whole base.
  double added_percent = 0;
};

// The shares are of the cost on the Neural Engine.
struct PredictedChange {
  Chip chip = default_chip;
  double base_ane_percent = 0;
  double ane_percent = 0;
  std::int64_t moved_op_count = 0;
  std::vector<MovedOp> moved_ops;
  std::vector<SlowerOp> slower_ops;
};

// A list of ops or weights in a diff has at most this many entries, since a diff is stored with each job.
constexpr std::size_t most_listed_changes = 200;

struct ModelDiff {
  ModelIdentity base;
  ModelIdentity candidate;
  std::string summary;
  GraphChange graph = GraphChange::unknown;
  WeightChange weights = WeightChange::unknown;
  std::vector<InterfaceChange> interface;
  std::vector<PropertyChange> attributes;
  Omittable<OpChangeCounts> op_counts;
  std::vector<OpChange> ops;
  // The weight with the largest error comes first.
  std::vector<WeightDifference> weight_differences;
  Omittable<PredictedChange> predicted;
  std::vector<std::string> notes;
};

}  // namespace aneprof
