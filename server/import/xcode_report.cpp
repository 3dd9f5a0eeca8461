#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/documents/machine.hpp"
#include "core/stats/summary.hpp"
#include "core/values/timestamp.hpp"
#include "server/import/faults_at.hpp"
#include "server/import/import_rows.hpp"

namespace aneprof {
namespace {

using nlohmann::json;

std::vector<double> milliseconds_of(const json& results, const char* step) {
  std::vector<double> samples;
  if (results.contains(step)) samples = results[step].at("samples").get<std::vector<double>>();
  for (double& seconds : samples) {
    seconds *= 1000;
  }
  return samples;
}

// Xcode runs a few rounds, each of which compiles, loads a few times and then predicts.
std::vector<double> round_of(const std::vector<double>& samples, std::size_t round, std::size_t rounds) {
  if (samples.size() % rounds != 0)
    throw Error(ErrorCode::invalid_request,
                "{} samples cannot be {} equal rounds, so the cold loads cannot be told from the warm ones.",
                samples.size(), rounds);
  const auto size = static_cast<std::ptrdiff_t>(samples.size() / rounds);
  const auto start = samples.begin() + (static_cast<std::ptrdiff_t>(round) * size);
  return {start, start + size};
}

json launches_of(const json& results) {
  const std::vector<double> all_loads = milliseconds_of(results, "load");
  const std::vector<double> all_predictions = milliseconds_of(results, "predict");
  const auto rounds = results.at("perfRunConfig").at("experimentIterations").get<std::int64_t>();
  if (rounds < 1 || rounds > std::ssize(all_predictions))
    throw Error(ErrorCode::invalid_request, "The report has no prediction for each of its rounds.");
  json launches = json::array();
  for (std::int64_t round = 0; round < rounds; ++round) {
    const std::vector<double> loads = round_of(all_loads, round, rounds);
    const std::vector<double> predictions = round_of(all_predictions, round, rounds);
    json& launch = launches.emplace_back();
    launch["first_predict_ms"] = predictions.front();
    launch["predict_ms"] =
        std::vector(predictions.begin() + (predictions.size() > 1 ? 1 : 0), predictions.end());
    if (!loads.empty()) launch["cold_load_ms"] = loads.front();
    if (loads.size() > 1) launch["load_ms"] = median(std::vector(loads.begin() + 1, loads.end()));
  }
  return launches;
}

// Swift encodes the case of an enumeration as an object with one key.
std::string device_of(const json& device) {
  const json& type = device.at("deviceType");
  if (type.contains("neuralEngine")) return name_of(Device::ane);
  if (type.contains("gpu")) return name_of(Device::gpu);
  if (type.contains("cpu")) return name_of(Device::cpu);
  throw Error(ErrorCode::invalid_request, "An op is on a device that aneprof does not know.");
}

void add_operations(const json& block, json& operations) {
  for (const json& op : block.at("operations")) {
    const std::string versioned = op.at("operatorName");
    const std::string type = versioned.substr(versioned.rfind('.') + 1);
    if (type == "const" || type.starts_with("constexpr_")) continue;
    const json& outputs = op.at("outputs");
    json row = {{"name", outputs.empty() ? "" : outputs.at(0).at("name").get<std::string>()},
                {"type", type},
                {"versioned_type", versioned},
                {"device", nullptr},
                {"time_ms", nullptr},
                {"cost_percent", nullptr}};
    if (op.contains("cost")) row["cost_percent"] = op["cost"].at("weight").get<double>() * 100;
    if (op.contains("deviceUsage")) {
      row["device"] = device_of(op["deviceUsage"].at("preferred"));
      json& supported = row["supported_devices"] = json::array();
      std::ranges::transform(op["deviceUsage"].at("supported"), std::back_inserter(supported), device_of);
    }
    operations.push_back(std::move(row));
    for (const json& inner : op.at("blocks")) {
      add_operations(inner, operations);
    }
  }
}

// The report does not say which function ran, so only a program with one has its ops imported.
void add_placement(const json& results, json& result) {
  const json::json_pointer place("/modelStructure/program/_0/functions");
  if (!results.contains(place) || results[place].size() != 1) return;
  add_operations(results[place].front().at("block"), result["operations"] = json::array());
}

// The serial number, the device's own name and id, and the model's path are private, and are not read.
json result_of(const json& report) {
  constexpr auto settings = std::to_array({ComputeUnits::cpu_only, ComputeUnits::cpu_and_gpu,
                                           ComputeUnits::all, ComputeUnits::cpu_and_neural_engine});
  constexpr double seconds_from_1970_to_2001 = 978'307'200;
  constexpr double latest_start = 1e10;
  const json& results = report.at("deviceResults");
  const json& model = report.at("modelMetadata");
  const auto setting = report.at("computeUnit").get<std::size_t>();
  if (setting >= settings.size())
    throw Error(ErrorCode::invalid_request, "`computeUnit` must be from 0 to 3.");
  std::filesystem::path name = std::filesystem::path(model.at("fileName").get<std::string>()).filename();
  if (name.extension().native().starts_with(".ml")) name.replace_extension();
  json result = {{"model", {{"name", name}}},
                 {"machine", report.at("deviceInfo").at("modelName")},
                 {"os_build", report.at("deviceInfo").at("osNameAndVersionWithoutBuildNumber")},
                 {"engine", coreml_engine_name},
                 {"compute_units", name_of(settings.at(setting))},
                 {"launches", launches_of(results)}};
  if (model.contains("size") && model["size"].is_number_unsigned()) result["size_bytes"] = model["size"];
  if (const std::vector<double> compiles = milliseconds_of(results, "compile"); !compiles.empty())
    result["package_compile_ms"] = median(compiles);
  if (const double start = results.at("predict").value("startTime", 0.0); start > 0 && start < latest_start)
    result["measured_at"] = Timestamp().plus_seconds(seconds_from_1970_to_2001 + start).text();
  add_placement(results, result);
  return result;
}

}  // namespace

void read_xcode_report(const json& report, const RowSink& take) {
  json result;
  naming_faults_at("Xcode's report", [&] { result = result_of(report); });
  take("Xcode's report", std::move(result));
}

}  // namespace aneprof
