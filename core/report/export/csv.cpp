#include "core/report/export/csv.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include <array>
#include <ranges>

#include "core/json/json_text.hpp"
#include "core/report/parts/exported_rows.hpp"
#include "core/text/csv_cell.hpp"

namespace aneprof {
namespace {

constexpr std::string_view point_columns =
    "time,commit,project,benchmark,branch,machine,os_build,engine,engine_options,compute_units,function,"
    "shapes,model_id,job";

std::string csv_cell(std::string text) {
  text = with_controls_escaped(text);
  if (needs_apostrophe(text)) text.insert(0, 1, '\'');
  // Semicolons are quoted too, because Excel splits cells at them in some locales.
  const bool is_plain =
      text.find_first_of(",;\"\t\r\n") == std::string::npos && !text.starts_with(' ') && !text.ends_with(' ');
  return is_plain ? text : '"' + boost::algorithm::replace_all_copy(text, "\"", "\"\"") + '"';
}

std::string csv_line(const std::vector<std::string>& cells) {
  return fmt::format("{}\r\n", fmt::join(std::views::transform(cells, csv_cell), ","));
}

template <class Document>
std::string json_unless_empty(const Document& document) {
  const std::string text = to_json_text(document);
  return text == "{}" ? "" : text;
}

std::vector<std::string> point_cells(const Series& series, const HistoryPoint& point) {
  return {point.time.text(),
          point.commit.value_or(""),
          series.project,
          series.benchmark,
          series.branch.value_or(""),
          series.machine,
          point.os_build,
          series.engine,
          json_unless_empty(series.engine_options),
          name_of(series.compute_units),
          series.function.value_or(""),
          json_unless_empty(series.shapes),
          point.model.is_known() ? point.model.text() : "",
          point.job};
}

std::vector<std::string> predict_ratio_cells(const ExportedRow& row) {
  for (const Comparison& one : row.result.comparisons.value_or(std::vector<Comparison>())) {
    if (one.metric == Metric::predict_ms && one.compute_units == row.measurement.compute_units && one.ratio)
      return {fmt::to_string(*one.ratio), name_of(one.verdict)};
  }
  return {"", ""};
}

}  // namespace

std::string batch_csv(const Batch& batch) {
  std::string text = fmt::format("{},{},ratio,verdict,reproduce\r\n", point_columns,
                                 fmt::join(names_of(every<Metric>()), ","));
  for (const ExportedRow& row : exported_rows(batch)) {
    std::vector<std::string> cells = point_cells(row.series, row.series.points.front());
    for (const Metric metric : every<Metric>()) {
      cells.push_back(row.metrics.contains(metric) ? fmt::to_string(row.metrics.at(metric)) : "");
    }
    std::ranges::move(predict_ratio_cells(row), std::back_inserter(cells));
    cells.push_back(row.result.reproduce.value_or(""));
    text += csv_line(cells);
  }
  return text;
}

std::string series_csv_rows(const Series& series) {
  std::string text;
  for (const HistoryPoint& point : series.points) {
    std::vector<std::string> cells = point_cells(series, point);
    cells.push_back(fmt::to_string(point.value));
    text += csv_line(cells);
  }
  return text;
}

std::string history_csv(const std::vector<Series>& history, Metric metric) {
  std::string text = fmt::format("{},{}\r\n", point_columns, name_of(metric));
  for (const Series& series : history) {
    text += series_csv_rows(series);
  }
  return text;
}

}  // namespace aneprof
