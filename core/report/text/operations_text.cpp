#include "core/report/text/operations_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"

namespace aneprof {
namespace {

using Cell = std::optional<std::string>;

Cell time_cell(const OperationResult& operation) {
  return operation.time_ms ? Cell(milliseconds_text(operation.time_ms)) : std::nullopt;
}

Cell share_cell(const OperationResult& operation) {
  return operation.cost_percent ? Cell(percent_text(operation.cost_percent)) : std::nullopt;
}

Cell estimate_cell(const OperationResult& operation) {
  if (!operation.detail) return std::nullopt;
  const auto found = operation.detail->estimated_ms.find(operation.detail->selected_backend.value_or(""));
  return found != operation.detail->estimated_ms.end() ? Cell(milliseconds_text(found->second))
                                                       : std::nullopt;
}

Cell device_cell(const OperationResult& operation) {
  return operation.device ? name_of(*operation.device) : "-";
}

Cell backend_cell(const OperationResult& operation) {
  return operation.detail ? operation.detail->selected_backend : std::nullopt;
}

Cell supported_cell(const OperationResult& operation) {
  if (!operation.supported_devices) return std::nullopt;
  return fmt::to_string(fmt::join(std::views::transform(*operation.supported_devices, name_of<Device>), " "));
}

Cell stage_cell(const OperationResult& operation) {
  return operation.stage;
}

Cell type_cell(const OperationResult& operation) {
  return operation.type;
}

Cell name_cell(const OperationResult& operation) {
  return operation.name + (operation.internal ? " (added by Core ML)" : "");
}

struct Column {
  const char* title;
  Align align;
  Cell (*cell)(const OperationResult&);
};

constexpr auto all_columns = std::to_array<Column>({{"Time", Align::right, time_cell},
                                                    {"Share", Align::right, share_cell},
                                                    {"Estimate", Align::right, estimate_cell},
                                                    {"Device", Align::left, device_cell},
                                                    {"Back end", Align::left, backend_cell},
                                                    {"Could run on", Align::left, supported_cell},
                                                    {"Stage", Align::left, stage_cell},
                                                    {"Type", Align::left, type_cell},
                                                    {"Op", Align::left, name_cell}});

std::string table_text(const std::vector<OperationResult>& operations) {
  std::vector<Column> columns;
  std::vector<Align> alignments;
  std::vector<std::string> titles;
  for (const Column& column : all_columns) {
    if (std::ranges::none_of(operations, [&](const auto& one) { return column.cell(one).has_value(); }))
      continue;
    columns.push_back(column);
    alignments.push_back(column.align);
    titles.emplace_back(column.title);
  }
  Table table(alignments);
  table.add(titles);
  for (const OperationResult& operation : operations) {
    std::vector<std::string> row;
    std::ranges::transform(columns, std::back_inserter(row),
                           [&](const Column& column) { return column.cell(operation).value_or("-"); });
    table.add(row);
    for (const auto& [backend, message] : operation.detail.value_or(OperationDetail()).validation_messages) {
      row.assign(columns.size() - 1, "");
      row.push_back(fmt::format("  {} refuses it: {}", backend, message));
      table.add(row);
    }
  }
  return table.text("  ");
}

}  // namespace

std::string operations_text(ComputeUnits units, std::vector<OperationResult> operations) {
  if (operations.empty()) return fmt::format("  With {}, the engine listed no op.\n", name_of(units));
  std::ranges::stable_sort(operations, std::greater(), [](const OperationResult& operation) {
    return std::pair(operation.time_ms, operation.cost_percent);
  });
  const auto timed =
      std::ranges::count_if(operations, [](const auto& one) { return one.time_ms.has_value(); });
  std::string_view order = "in the model's order.";
  if (operations.front().cost_percent)
    order = "costliest first. These costs are the engine's estimates, and were not timed.";
  if (timed > 0) order = "slowest first. The profiler's own cost is part of these times.";
  const bool has_gaps = timed > 0 && timed < std::ssize(operations);
  return fmt::format(
      "  Ops with {}, {}\n{}{}", name_of(units), order, table_text(operations),
      has_gaps ? "  An op with no time was fused into another, optimised away, or in a branch not taken.\n"
               : "");
}

}  // namespace aneprof
