#include "core/report/history_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/report/quantities.hpp"
#include "core/report/table.hpp"

namespace aneprof {
namespace {

using enum Align;

constexpr std::size_t full_commit_length = 40;
constexpr std::size_t short_commit_length = 12;

std::string value_text(Metric metric, double value) {
  switch (metric) {
    case Metric::peak_memory_bytes:
    case Metric::size_bytes: return bytes_text(static_cast<std::int64_t>(value));
    case Metric::ane_percent: return percent_text(value);
    case Metric::predict_ms:
    case Metric::cold_compile_ms:
    case Metric::warm_compile_ms: break;
  }
  return milliseconds_text(value);
}

std::string commit_text(const std::string& commit) {
  const bool is_hash = commit.size() >= full_commit_length &&
                       commit.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_hash ? commit.substr(0, short_commit_length) : commit;
}

std::string title(const Series& series) {
  std::vector<std::string> key = {
      series.engine + (series.engine == coreml_engine_name ? "" : " (not Core ML)"),
      name_of(series.compute_units), "machine " + series.machine};
  if (series.branch) key.push_back("branch " + *series.branch);
  if (series.function) key.push_back("function " + *series.function);
  const EngineOptions& options = series.engine_options;
  if (options.threads) key.push_back(count_text(*options.threads, "thread", "threads"));
  if (options.reshape_frequency) key.push_back(name_of(*options.reshape_frequency) + " reshapes");
  if (options.specialization_strategy) key.push_back(name_of(*options.specialization_strategy));
  if (options.low_precision_gpu_accumulation) key.emplace_back("low-precision GPU accumulation");
  for (const auto& [name, shape] : series.shapes) {
    key.push_back(fmt::format("{} {}", name, shape));
  }
  return fmt::format("{} / {}: {}\n", printable(series.project), printable(series.benchmark),
                     fmt::join(std::views::transform(key, printable), ", "));
}

std::string series_text(const Series& series) {
  Table table({left, left, right, right, left});
  table.add({"Time", "Commit", name_of(series.metric), "Change", "Job"});
  double previous = 0;
  for (const HistoryPoint& point : series.points) {
    const std::string change =
        previous > 0 ? fmt::format("{:+.1f}%", ((point.value / previous) - 1) * 100) : "";
    table.add({time_text(point.time), commit_text(point.commit.value_or("-")),
               value_text(series.metric, point.value), change,
               point.job + (point.suspect ? " (suspect)" : "")});
    previous = point.value;
  }
  return title(series) + table.text("  ");
}

}  // namespace

std::string history_text(const std::vector<Series>& history) {
  if (history.empty()) return "No history matches.\n";
  std::vector<std::string> sections;
  std::ranges::transform(history, std::back_inserter(sections), series_text);
  return fmt::to_string(fmt::join(sections, "\n"));
}

}  // namespace aneprof
