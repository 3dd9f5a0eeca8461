#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/model_check.hpp"
#include "core/documents/placement.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(FallbackSource, measured, predicted)
BOOST_DEFINE_ENUM_CLASS(Confidence, low, medium, high)
BOOST_DEFINE_ENUM_CLASS(ReasonKind, root, unknown, dragged, choice)

// Holds the prediction for an op that was also measured.
struct PredictedOperation {
  Device device = Device::cpu;
  std::optional<bool> ane_supported;
  Omittable<std::string> reason;
};

struct FallbackOperation {
  std::string name;
  std::string type;
  Omittable<std::string> versioned_type;
  Omittable<std::string> stage;
  Omittable<std::string> module;
  Omittable<bool> added_by_converter;
  Device device = Device::cpu;
  std::optional<bool> ane_supported;
  Omittable<std::string> reason;
  Omittable<std::vector<std::string>> further_causes;
  Omittable<std::string> message;
  Omittable<Confidence> confidence;
  Omittable<double> cost_percent;
  Omittable<double> estimated_cpu_ms;
  Omittable<double> multiply_adds;
  Omittable<double> bytes;
  Omittable<PredictedOperation> predicted;
};

// Gives the Neural Engine's predicted shares once these causes are all gone.
struct JointFix {
  std::vector<std::string> causes;
  double ane_percent = 0;
  double ane_cost_percent = 0;
};

// Groups the ops that are off the Neural Engine for the same reason.
struct FallbackReason {
  std::string code;
  ReasonKind kind = ReasonKind::root;
  std::string summary;
  std::string message;
  std::string fix;
  Omittable<std::vector<Recipe>> recipes;
  // These are the rewrites with which `aneprof fix` may cure it.
  Omittable<std::vector<std::string>> rewrites;
  std::int64_t count = 0;
  std::map<std::string, std::int64_t> op_types;
  std::vector<std::string> ops;
  std::optional<double> cost_percent;
  std::optional<double> estimated_cpu_ms;
  std::optional<double> ane_percent_if_fixed;
  Omittable<double> ane_cost_percent_if_fixed;
  // This is set if fixing the cause gains more once certain other causes are fixed too.
  Omittable<JointFix> together;
  // The module with the most cost comes first.
  Omittable<std::vector<std::string>> modules;
  Omittable<std::int64_t> added_by_converter;
  Omittable<Confidence> confidence;
  Omittable<std::vector<std::string>> evidence;
};

// Returns whether the model's author can act on the reason, as opposed to a consequence or a choice.
inline bool is_cause(const FallbackReason& reason) {
  return reason.kind == ReasonKind::root || reason.kind == ReasonKind::unknown;
}

// A segment is a run of consecutive ops on one device.
struct Segment {
  Device device = Device::cpu;
  std::int64_t count = 0;
  std::string first_op;
};

// Sums up the ops of one PyTorch module that are off the Neural Engine.
struct ModuleFallback {
  std::string name;
  std::int64_t count = 0;
  double cost_percent = 0;
  std::vector<std::string> causes;
};

// Counts what one prediction computes, and the bytes that its ops read and write.
struct Workload {
  double multiply_adds = 0;
  double bytes = 0;
};

struct OpCounts {
  std::int64_t total = 0;
  std::int64_t cpu = 0;
  std::int64_t gpu = 0;
  std::int64_t ane = 0;
  std::int64_t ane_supported = 0;
};

// Counts the ops on which the prediction agrees with what Core ML reported.
struct Agreement {
  Chip chip = default_chip;
  std::int64_t compared = 0;
  std::int64_t same_support = 0;
  std::int64_t same_device = 0;
  std::int64_t explained = 0;
  std::int64_t same_cause = 0;
};

// Sums up the prediction for one of the model's other functions.
struct FunctionFallback {
  std::string name;
  // This is the lower of the two shares, and null if the function will not load.
  std::optional<double> ane_percent;
  // These are the codes of its findings and of its causes.
  std::vector<std::string> causes;
};

struct CauseChange {
  std::string code;
  // The status is "gone", "new" or "unchanged".
  std::string status;
  std::int64_t base_count = 0;
  std::int64_t count = 0;
};

struct FallbackChange {
  ModelIdentity model;
  double ane_percent = 0;
  std::vector<CauseChange> causes;
};

struct Fallback {
  FallbackSource source = FallbackSource::predicted;
  bool test_double = false;
  // These two are set if Core AI placed the model, and not Core ML.
  Omittable<std::string> engine;
  Omittable<std::int64_t> ane_regions;
  std::optional<Chip> chip;
  Omittable<OperatingSystem> os;
  Omittable<std::string> os_build;
  ModelIdentity model;
  Omittable<std::string> function;
  Omittable<std::vector<std::string>> other_functions;
  Omittable<std::vector<FunctionFallback>> other_function_shares;
  Omittable<std::map<std::string, Shape>> shapes;
  ComputeUnits compute_units = ComputeUnits::cpu_and_neural_engine;
  // These come from the graph's checks. If one stops the model from loading, no op has a device.
  Omittable<std::vector<CheckFinding>> findings;
  Omittable<std::vector<NotChecked>> not_checked;
  Placement placement;
  OpCounts counts;
  std::vector<FallbackReason> reasons;
  Omittable<std::vector<ModuleFallback>> modules;
  Omittable<Workload> work;
  std::map<std::string, std::int64_t> further_causes;
  std::vector<std::string> gpu_ops;
  std::vector<Segment> segments;
  std::int64_t device_switches = 0;
  std::vector<std::string> notes;
  Omittable<Agreement> agreement;
  Omittable<FallbackChange> base;
  Omittable<std::vector<FallbackOperation>> operations;
};

struct FallbackList {
  std::vector<Fallback> fallbacks;
};

// Returns the first finding that passes the test, or null.
const CheckFinding* find_finding(const Fallback& fallback, bool (*test)(const CheckFinding&));

// Returns the lower of the Neural Engine's shares, by count and by cost, since either can hide a slow model.
double least_ane_percent(const Placement& placement);

// Returns the points of the cost that would move to the Neural Engine, with the causes that this one needs.
double gain_of(const FallbackReason& reason, const Fallback& fallback);

// Adds a note to a prediction if the request asked for compute units that cannot be predicted.
void note_unused_compute_units(Fallback& fallback, const std::optional<std::vector<ComputeUnits>>& asked);

// Lists which causes are gone since `base`, which are new, and which remain.
FallbackChange change_since(const Fallback& base, const Fallback& fallback);

}  // namespace aneprof
