#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/documents/machine.hpp"
#include "core/values/omittable.hpp"

namespace aneprof {

// The shares are percentages.
struct DeviceShares {
  double cpu = 0;
  double gpu = 0;
  double ane = 0;
};

struct Placement {
  std::string source;
  DeviceShares by_count;
  std::optional<DeviceShares> by_cost;
  std::int64_t ops_without_device = 0;
};

// Says how ONNX Runtime divided a model between Core ML and its own CPU kernels.
struct Partitions {
  std::int64_t count = 0;
  // This counts the nodes that stayed with ONNX Runtime, by type.
  std::map<std::string, std::int64_t> cpu_nodes;
};

// These details come from Core ML's private analytics. The maps' keys are back ends.
struct OperationDetail {
  std::optional<std::string> selected_backend;
  std::vector<std::string> supported_backends;
  std::map<std::string, double> estimated_ms;
  std::map<std::string, std::string> validation_messages;
};

struct OperationResult {
  std::string name;
  std::string type;
  // This is the type as Core ML spells it, such as "ios17.conv".
  Omittable<std::string> versioned_type;
  Omittable<std::string> stage;
  // An internal op was added by Core ML, and is not in the model.
  Omittable<bool> internal;
  std::optional<Device> device;
  Omittable<std::vector<Device>> supported_devices;
  std::optional<double> time_ms;
  std::optional<double> cost_percent;
  Omittable<OperationDetail> detail;
};

}  // namespace aneprof
