#include "core/report/text/breakdown_text.hpp"

#include <fmt/ranges.h>

#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/text/among.hpp"

namespace aneprof {
namespace {

// `whole` decides the columns, because it has every figure that any of its parts has.
std::vector<std::string> breakdown_row(const Breakdown& row, const Breakdown& whole) {
  std::vector<std::string> cells;
  for (const BreakdownTime& time : breakdown_times) {
    if (whole.*time.field) cells.push_back(milliseconds_text(row.*time.field));
  }
  if (whole.tflop_per_s) cells.push_back(row.tflop_per_s ? fmt::format("{:.3g}", *row.tflop_per_s) : "-");
  if (whole.module_size_bytes) cells.push_back(bytes_text(row.module_size_bytes));
  return cells;
}

std::vector<std::string> breakdown_headings(const Breakdown& whole) {
  std::vector<std::string> cells;
  for (const BreakdownTime& time : breakdown_times) {
    if (whole.*time.field) cells.emplace_back(time.label);
  }
  if (whole.tflop_per_s) cells.emplace_back("TFLOP/s");
  if (whole.module_size_bytes) cells.emplace_back("Module");
  return cells;
}

}  // namespace

std::string breakdown_text(const Measurement& measurement) {
  if (!measurement.breakdown) return "";
  const Breakdown& whole = *measurement.breakdown;
  const std::vector<std::string> headings = breakdown_headings(whole);
  std::vector alignments(headings.size(), Align::right);
  if (measurement.programs) alignments.insert(alignments.begin(), Align::left);
  Table table(alignments);
  const auto add = [&](const std::string& title, std::vector<std::string> cells) {
    if (measurement.programs) cells.insert(cells.begin(), title);
    table.add(cells);
  };
  add("Program", headings);
  for (const Breakdown& part : measurement.programs.value_or(std::vector<Breakdown>())) {
    add(part.program.value_or(""), breakdown_row(part, whole));
  }
  add("Together", breakdown_row(whole, whole));
  return '\n' + table.text("  ") +
         (whole.compile_cache
              ? fmt::format("  Compile cache, at the first load: {}.\n", name_of(*whole.compile_cache))
              : "");
}

std::string tools_text(const Measurement& measurement) {
  if (!measurement.tools) return "";
  const ToolRecord& tools = *measurement.tools;
  std::string text = "\n  The commands:\n";
  for (const ToolCommand& one : tools.commands) {
    // The other commands only repeat the timed command, so they are shown only if they failed.
    const bool has_failed = measurement.error && &one == &tools.commands.back();
    if (has_failed || is_among(one.step, {"import", "print", "compile", "predict"}))
      text += fmt::format("    {}\n", printable(one.command));
  }
  for (const ToolFile& file : tools.files) {
    if (file.blob) text += fmt::format("  {} is at /v1/blobs/{}\n", printable(file.name), file.blob->text());
  }
  return text;
}

}  // namespace aneprof
