#include "core/engines/onnxruntime/partition_plan.hpp"

#include <nlohmann/json.hpp>

#include <set>

#include "core/engines/onnxruntime/profiler_trace.hpp"
#include "core/engines/onnxruntime/session.hpp"
#include "core/stats/summary.hpp"

namespace aneprof {
namespace {

// The first run is left out, because it allocates memory.
std::optional<double> median_time_of(const std::string& node, const NodeTimes& runs) {
  std::vector<double> times;
  for (std::size_t run = 1; run < runs.size(); ++run) {
    if (runs[run].contains(node)) times.push_back(runs[run].at(node));
  }
  return times.empty() ? std::nullopt : std::optional(median(times));
}

}  // namespace

Plan plan_of_partitions(std::string_view trace) {
  using Json = nlohmann::json;
  const NodeTimes runs = parse_profiler_trace(trace);
  Plan plan;
  Partitions& partitions = plan.partitions.emplace();
  std::set<std::string> seen;
  std::ignore = Json::parse(trace, [&](int depth, Json::parse_event_t step, const Json& event) {
    if (step != Json::parse_event_t::object_end || depth != 1) return true;
    std::string name = event.at("name");
    if (!name.ends_with(node_event_suffix) || !seen.insert(name).second) return false;
    name.resize(name.size() - node_event_suffix.size());
    const Json& facts = event.at("args");
    OperationResult& node = plan.operations.emplace_back(
        OperationResult{.name = name, .type = "Core ML partition", .time_ms = median_time_of(name, runs)});
    if (facts.at("provider").get<std::string>() == core_ml_provider_name) {
      ++partitions.count;
    } else {
      node.type = facts.at("op_name");
      node.device = Device::cpu;
      ++partitions.cpu_nodes[node.type];
    }
    return false;
  });
  if (partitions.count == 0)
    plan.warnings.push_back(
        make_warning(WarningCode::other_device,
                     "Core ML took no part of the model, so these are the times of ONNX Runtime's CPU."));
  return plan;
}

}  // namespace aneprof
