#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <vector>

#include "core/json/json_pieces.hpp"
#include "server/import/faults_at.hpp"
#include "server/import/import_rows.hpp"

namespace aneprof {
namespace {

using nlohmann::json;

// Collects the rows of one benchmark.
struct GoogleRuns {
  std::string name;
  std::string place;
  std::vector<double> times_ms;
  std::map<std::string, double> aggregates_ms;
  std::optional<std::string> error;
};

double real_milliseconds(const json& row) {
  static const std::map<std::string, double> in_a_second = {{"ns", 1e9}, {"us", 1e6}, {"ms", 1e3}, {"s", 1}};
  const std::string unit = row.at("time_unit");
  if (!in_a_second.contains(unit))
    throw Error(ErrorCode::invalid_request, "`time_unit` cannot be {:?}. Choose from: ns, us, ms, s.", unit);
  if (row.at("real_time").is_null())
    throw Error(ErrorCode::invalid_request, "`real_time` is not a finite number.");
  const double time = row.at("real_time");
  return unit == "s" ? time * 1e3 : time / (in_a_second.at(unit) / 1e3);
}

void add_google_row(GoogleRuns& runs, const json& row) {
  if (row.value("error_occurred", false) || row.value("skipped", false)) {
    runs.error = row.value("error_message", row.value("skip_message", "It was not measured."));
  } else if (row.value("run_type", "iteration") == "iteration") {
    runs.times_ms.push_back(real_milliseconds(row));
  } else if (const std::string name = row.at("aggregate_name"); name == "median" || name == "mean") {
    runs.aggregates_ms[name] = real_milliseconds(row);
  }
}

// Google Benchmark's repetitions share a process, so they count as one launch. In our own export, each
// repetition is a launch.
json google_result(const GoogleRuns& runs, const json& context) {
  json result = {{"context", {{"benchmark", runs.name}}}};
  if (!context.value("host_name", "").empty()) result["machine"] = context["host_name"];
  if (context.contains("date")) result["measured_at"] = context["date"];
  if (runs.error) {
    result["error"] = *runs.error;
  } else if (runs.times_ms.empty()) {
    result["predict_ms"] = runs.aggregates_ms.at(runs.aggregates_ms.contains("median") ? "median" : "mean");
  } else if (context.value("executable", "") != "aneprof") {
    result["launches"].push_back({{"predict_ms", runs.times_ms}});
  } else {
    for (const double time : runs.times_ms) {
      result["launches"].push_back({{"median_ms", time}});
    }
  }
  return result;
}

}  // namespace

std::string with_null_for_non_finite(std::string_view text) {
  constexpr auto words = std::to_array<std::string_view>({"NaN", "-NaN", "Infinity", "-Infinity"});
  std::string mended;
  for (bool is_in_a_string = false; !text.empty();) {
    const auto* word =
        std::ranges::find_if(words, [&](std::string_view one) { return text.starts_with(one); });
    const bool is_non_finite = !is_in_a_string && word != words.end();
    const std::string_view piece = is_non_finite ? *word : text.substr(0, text.front() == '\\' ? 2 : 1);
    mended += is_non_finite ? "null" : piece;
    is_in_a_string = is_in_a_string != (piece == "\"");
    text.remove_prefix(piece.size());
  }
  return mended;
}

void read_google_benchmark_rows(std::string_view rows, const json& context, const RowSink& take) {
  if (opening_of(rows) != '[') throw Error(ErrorCode::invalid_request, "`benchmarks` must be a list.");
  std::vector<GoogleRuns> benchmarks;
  std::map<std::string, std::size_t> by_name;
  std::size_t index = 0;
  for_each_element(rows, [&](std::string_view text) {
    const json row = json::parse(within_the_limit_of_values(text));
    const std::string place = fmt::format("benchmarks[{}]", index++);
    naming_faults_at(place, [&] {
      const std::string name = row.at(row.contains("run_name") ? "run_name" : "name");
      const auto [known, is_new] = by_name.emplace(name, benchmarks.size());
      if (is_new) benchmarks.push_back({.name = name, .place = place});
      add_google_row(benchmarks[known->second], row);
    });
  });
  for (const GoogleRuns& runs : benchmarks) {
    // This skips the complexity fit of a benchmark family, which is not a timing.
    if (!runs.error && runs.times_ms.empty() && runs.aggregates_ms.empty()) continue;
    json result;
    naming_faults_at("context", [&] { result = google_result(runs, context); });
    take(runs.place, std::move(result));
  }
}

}  // namespace aneprof
