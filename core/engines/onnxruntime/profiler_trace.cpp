#include "core/engines/onnxruntime/profiler_trace.hpp"

#include <nlohmann/json.hpp>

#include <utility>

namespace aneprof {

NodeTimes parse_profiler_trace(std::string_view trace) {
  using Json = nlohmann::json;

  NodeTimes runs;
  std::map<std::string, double> run;
  // Handles each event as it is parsed, and then discards it. Events are in the order that they ended.
  const auto take_event = [&](int depth, Json::parse_event_t step, const Json& event) {
    if (step == Json::parse_event_t::key) return event != "args";
    if (step != Json::parse_event_t::object_end || depth != 1) return true;
    const std::string name = event.at("name");
    if (name == "model_run") {
      runs.push_back(std::exchange(run, {}));
    } else if (name.ends_with(node_event_suffix)) {
      run[name.substr(0, name.size() - node_event_suffix.size())] += event.at("dur").get<double>() / 1000;
    }
    return false;
  };
  std::ignore = Json::parse(trace, take_event);
  return runs;
}

}  // namespace aneprof
