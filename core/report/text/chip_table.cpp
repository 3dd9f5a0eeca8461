#include "core/report/text/chip_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/report/parts/exported_rows.hpp"
#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"

namespace aneprof {
namespace {

std::string benchmark_with_variant(const Series& series) {
  std::string name = series.benchmark;
  if (series.function) name += ' ' + *series.function;
  for (const auto& [input, shape] : series.shapes) {
    name += fmt::format(" {}={}", input, fmt::join(shape, "x"));
  }
  return name;
}

}  // namespace

ChipTable chip_table(const Batch& batch) {
  std::set<std::string> asked;
  for (const BatchEntry& entry : batch.entries) {
    if (entry.chip) asked.insert(*entry.chip);
  }
  if (asked.size() < 2) return {};

  std::set<std::string> columns;
  std::map<std::tuple<std::string, ComputeUnits, Metric>, std::map<std::string, double>> values;
  for (const ExportedRow& row : exported_rows(batch)) {
    std::string column = row.result.machine.chip;
    if (row.series.engine != coreml_engine_name) column += fmt::format(" ({})", row.series.engine);
    columns.insert(column);
    for (const auto& [metric, value] : row.metrics) {
      if (!is_of_the_whole_model(metric))
        values[{benchmark_with_variant(row.series), row.series.compute_units, metric}][column] = value;
    }
  }
  ChipTable table{.chips = {columns.begin(), columns.end()}};
  for (const auto& [key, by_chip] : values) {
    ChipTable::Row& row = table.rows.emplace_back();
    std::tie(row.benchmark, row.compute_units, row.metric) = key;
    for (const std::string& chip : table.chips) {
      row.values.push_back(by_chip.contains(chip) ? value_text(row.metric, by_chip.at(chip)) : "-");
    }
  }
  return table;
}

std::string chip_table_text(const ChipTable& table) {
  if (table.rows.empty()) return "";
  std::vector alignments(3, Align::left);
  alignments.resize(alignments.size() + table.chips.size(), Align::right);
  Table text(alignments);
  const auto add = [&](std::vector<std::string> cells, const std::vector<std::string>& more) {
    cells.insert(cells.end(), more.begin(), more.end());
    text.add(cells);
  };
  add({"Benchmark", "Compute units", "Metric"}, table.chips);
  for (const ChipTable::Row& row : table.rows) {
    add({row.benchmark, name_of(row.compute_units), name_of(row.metric)}, row.values);
  }
  return "\nSide by side\n" + text.text("  ");
}

}  // namespace aneprof
