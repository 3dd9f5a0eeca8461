#include "core/engines/coreml/analytics.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "core/engines/coreml/conventions.hpp"
#include "core/model/coreml/json_files.hpp"

namespace aneprof::coreml {
namespace {

using Json = nlohmann::json;

// Accepts a number or a string, because it is not known whether Core ML gives NSNumber or NSString.
std::optional<double> number_of(const Json& value) {
  const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  return !text.empty() && *end == '\0' && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

// Matches the backend's name by substring, in the same order as Core ML does.
std::optional<Device> device_of_backend(const std::string& backend) {
  constexpr auto fragments = std::to_array<std::pair<const char*, Device>>({{"classic_cpu", Device::cpu},
                                                                            {"mlc", Device::cpu},
                                                                            {"mps_graph", Device::gpu},
                                                                            {"ane", Device::ane},
                                                                            {"bnns", Device::cpu},
                                                                            {"e5_minimal_cpu", Device::cpu}});
  for (const auto& [fragment, device] : fragments) {
    if (backend.find(fragment) != std::string::npos) return device;
  }
  return std::nullopt;
}

// Returns `key` from the last step of kind `type` on the path from the program down to the op.
std::string along_path(const Json& row, const char* type, const char* key) {
  std::string found;
  for (const Json& step : member_of(row, "OpPath")) {
    if (text_of(step, "Type") == type) found = text_of(step, key);
  }
  return found;
}

OperationDetail read_detail(const Json& row) {
  OperationDetail detail;
  std::string selected = text_of(row, "SelectedBackend");
  std::erase(selected, '"');
  if (!selected.empty()) detail.selected_backend = selected;
  for (const auto& [backend, flag] : member_of(row, "BackendSupport").items()) {
    if (number_of(flag).value_or(0) != 0) detail.supported_backends.push_back(backend);
  }
  for (const auto& [backend, time] : member_of(row, "EstimatedRunTime").items()) {
    if (const std::optional<double> milliseconds = number_of(time))
      detail.estimated_ms[backend] = *milliseconds;
  }
  for (const auto& [backend, message] : member_of(row, "ValidationMessages").items()) {
    if (message.is_string() && !message.get_ref<const std::string&>().empty())
      detail.validation_messages[backend] = message.get<std::string>();
  }
  return detail;
}

}  // namespace

std::vector<OperationResult> read_analytics(const Json& rows, const std::string& function) {
  std::multimap<double, OperationResult> by_index;
  for (const Json& row : rows) {
    const std::string type = without_opset(text_of(row, "OpType"));
    const std::string owner = along_path(row, "Function", "Name");
    if (type.empty() || is_constant(type) || (!owner.empty() && owner != function)) continue;
    const std::string output = along_path(row, "Operation", "Output");
    const OperationDetail detail = read_detail(row);
    by_index.emplace(number_of(member_of(row, "OpIndex")).value_or(0),
                     OperationResult{.name = output.empty() ? text_of(row, "DebugName") : output,
                                     .type = type,
                                     .device = device_of_backend(detail.selected_backend.value_or("")),
                                     .detail = detail});
  }
  std::vector<OperationResult> operations;
  operations.reserve(by_index.size());
  for (auto& [index, operation] : by_index) {
    operations.push_back(std::move(operation));
  }
  return operations;
}

}  // namespace aneprof::coreml
