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

// The `figures` are our own numbers, whose minus sign must not be taken for the start of a formula.
std::string csv_line(const std::vector<std::string>& cells, const std::vector<std::string>& figures = {}) {
  std::vector<std::string> written;
  std::ranges::transform(cells, std::back_inserter(written), csv_cell);
  written.insert(written.end(), figures.begin(), figures.end());
  return fmt::format("{}\r\n", fmt::join(written, ","));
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
    if (one.metric == Metric::predict_ms && one.compute_units == row.measurement.compute_units &&
        one.shapes.has_value() == row.is_at_upper_bound && one.ratio)
      return {fmt::to_string(*one.ratio), name_of(one.verdict)};
  }
  return {"", ""};
}

// The accuracy is against the job's reference if it has one, and otherwise against the base.
const OutputAccuracy* worst_output_of(const ExportedRow& row) {
  if (row.measurement.accuracy) return worst_output(row.measurement.accuracy->outputs);
  if (!row.result.comparison || !row.result.comparison->agreement) return nullptr;
  for (const OutputAgreement& one : *row.result.comparison->agreement) {
    if (one.compute_units == row.measurement.compute_units && one.shapes.has_value() == row.is_at_upper_bound)
      return worst_output(one.outputs);
  }
  return nullptr;
}

constexpr std::string_view gate_columns = "passed,failed_gates,unchecked_gates,unbeaten,diff";

std::vector<std::string> gate_cells(const ExportedRow& row, const std::vector<Gate>& gates,
                                    const Batch& batch) {
  const auto names_with = [&](GateStatus status) {
    std::vector<std::string> names;
    for (const Gate& gate : gates) {
      if (gate.status == status) names.push_back(gate.name);
    }
    return fmt::to_string(fmt::join(names, " "));
  };
  std::string unbeaten;
  for (const Variant& variant : batch.variants ? batch.variants->rows : std::vector<Variant>()) {
    if (variant.job == row.job.id) unbeaten = fmt::to_string(variant.unbeaten);
  }
  const auto& comparison = row.result.comparison;
  return {gates.empty() ? "" : fmt::to_string(worst_status(gates) == GateStatus::passed),
          names_with(GateStatus::failed), names_with(GateStatus::unchecked), unbeaten,
          comparison && comparison->diff ? comparison->diff->summary
                                         : row.result.previous.value_or(PreviousRecord()).diff.value_or("")};
}

}  // namespace

std::string batch_csv(const Batch& batch) {
  // Scripts may count columns, so those of later metrics go at the end.
  const std::vector<Metric> metrics = every<Metric>();
  const auto later_metrics = std::ranges::find(metrics, Metric::predicted_ane_percent);
  const std::vector<Metric> first(metrics.begin(), later_metrics);
  const std::vector<Metric> later(later_metrics, metrics.end());
  std::string text =
      fmt::format("{},{},ratio,verdict,reproduce,{},snr_db,cosine,{}\r\n", point_columns,
                  fmt::join(names_of(first), ","), gate_columns, fmt::join(names_of(later), ","));
  std::map<std::string, std::vector<Gate>> gates;
  for (const BatchEntry& entry : batch.entries) {
    if (entry.job) gates[*entry.job] = entry.gates;
  }
  for (const ExportedRow& row : exported_rows(batch)) {
    std::vector<std::string> cells = point_cells(row.series, row.series.points.front());
    const auto value_of = [&](Metric metric) {
      return row.metrics.contains(metric) ? fmt::to_string(row.metrics.at(metric)) : "";
    };
    std::ranges::transform(first, std::back_inserter(cells), value_of);
    std::ranges::move(predict_ratio_cells(row), std::back_inserter(cells));
    cells.push_back(row.result.reproduce.value_or(""));
    std::ranges::move(gate_cells(row, gates[row.job.id], batch), std::back_inserter(cells));
    const OutputAccuracy* worst = worst_output_of(row);
    std::vector<std::string> figures = {
        worst != nullptr && worst->snr_db ? fmt::to_string(*worst->snr_db) : "",
        worst != nullptr && worst->cosine ? fmt::to_string(*worst->cosine) : ""};
    std::ranges::transform(later, std::back_inserter(figures), value_of);
    text += csv_line(cells, figures);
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
