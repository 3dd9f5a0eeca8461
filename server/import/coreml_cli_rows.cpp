#include "core/documents/history/series_points.hpp"
#include "server/import/faults_at.hpp"
#include "server/import/import_rows.hpp"

namespace aneprof {
namespace {

using nlohmann::json;

void copy_field(const json& from, const char* name, json& to, const char* new_name) {
  if (from.contains(name) && !from[name].is_null()) to[new_name] = from[name];
}

// coreml-cli's output names no host, so the chip and the memory size serve as the machine's name.
json coreml_cli_origin(const json& hardware) {
  const std::string chip = hardware.at("chip");
  json origin = {{"machine", fmt::format("{} {}", chip, hardware.at("ram").get<std::string>())},
                 {"engine", std::string(coreml_engine_name) +
                                std::string(chip.ends_with("(test double)") ? test_double_suffix : "")}};
  copy_field(hardware, "os_version", origin, "os_build");
  copy_field(hardware, "timestamp", origin, "measured_at");
  return origin;
}

// coreml-cli's percentages are left out: they weight ops by cost, whereas our history counts ops.
json coreml_cli_setting(const json& setting, json result) {
  const json& latency = setting.at("latency");
  result["compute_units"] = setting.at("compute_units");
  copy_field(setting, "engine", result, "engine");
  copy_field(latency, "error", result, "error");
  copy_field(latency, "compile_ms", result, "warm_compile_ms");
  // An earlier version of coreml-cli writes these two fields.
  copy_field(latency, "warm_compile_ms", result, "warm_compile_ms");
  copy_field(latency, "cold_compile_ms", result, "cold_compile_ms");
  if (result.contains("error")) return result;
  json& predict = result["predict"] = {{"median_ms", latency.at("median_ms")}};
  for (const char* name : {"mean_ms", "min_ms", "max_ms"}) {
    copy_field(latency, name, predict, name);
  }
  copy_field(latency, "iterations", predict, "samples");
  return result;
}

std::vector<json> coreml_cli_model(const json& model, json origin) {
  if (model.contains("fallback"))
    throw Error(ErrorCode::invalid_request, "This is the output of --fallback, which has no timings.");
  origin["model"] = {{"name", model.at("model_name")}};
  std::vector<json> results;
  for (const json& setting : model.at("results")) {
    naming_faults_at(fmt::format("results[{}]", results.size()),
                     [&] { results.push_back(coreml_cli_setting(setting, origin)); });
  }
  if (model.value("cold_compile_ms", json()).is_null()) return results;

  // coreml-cli times one cold load, with `all`, whichever settings were asked for. When our own output in
  // this format comes from another engine, the cold load belongs to the first setting.
  const auto cold = std::ranges::find_if(results, [&](const json& result) {
    return result["compute_units"] == "all" || result["engine"] != origin["engine"];
  });
  (cold != results.end() ? *cold : results.emplace_back(origin))["cold_compile_ms"] =
      model["cold_compile_ms"];
  return results;
}

}  // namespace

void read_coreml_cli_rows(const json& document, const RowSink& take) {
  json origin;
  naming_faults_at("hardware", [&] { origin = coreml_cli_origin(document.at("hardware")); });
  std::size_t index = 0;
  for (const json& model : document.at("models")) {
    const std::string place = fmt::format("models[{}]", index++);
    std::vector<json> results;
    naming_faults_at(place, [&] { results = coreml_cli_model(model, origin); });
    for (std::size_t setting = 0; setting < results.size(); ++setting) {
      take(fmt::format("{}.results[{}]", place, setting), std::move(results[setting]));
    }
  }
}

}  // namespace aneprof
