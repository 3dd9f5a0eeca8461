#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <span>
#include <utility>

#include "core/documents/metric.hpp"
#include "core/schema/strict_json.hpp"
#include "core/text/csv_cell.hpp"
#include "core/text/suggestion.hpp"
#include "server/import/csv_numbers.hpp"
#include "server/import/csv_records.hpp"
#include "server/import/faults_at.hpp"
#include "server/import/import_rows.hpp"

namespace aneprof {
namespace {

enum class CellKind : std::uint8_t { text, number, json, ignored };

// The most deeply nested JSON cell is `shapes`, which has lists within an object.
constexpr int deepest_cell = 2;

struct CsvColumn {
  std::string name;
  // This JSON pointer says where the column's value goes in an imported result.
  std::string pointer;
  CellKind kind = CellKind::text;
};

const std::vector<CsvColumn>& csv_columns() {
  static const std::vector<CsvColumn> all = [] {
    std::vector<CsvColumn> columns = {
        {"time", "/measured_at"},
        {"date", "/measured_at"},
        {"commit_time", "/context/commit_time"},
        {"commit", "/context/commit"},
        {"project", "/context/project"},
        {"benchmark", "/context/benchmark"},
        {"branch", "/context/branch"},
        {"source", "/context/source"},
        {"machine", "/machine"},
        {"os_build", "/os_build"},
        {"engine", "/engine"},
        {"engine_options", "/engine_options", CellKind::json},
        {"compute_units", "/compute_units"},
        {"function", "/function"},
        {"shapes", "/shapes", CellKind::json},
        {"model", "/model/name"},
        {"model_id", "/model/id"},
        // Our own CSV export has these columns.
        {"job", "", CellKind::ignored},
        {"ratio", "", CellKind::ignored},
        {"verdict", "", CellKind::ignored},
        {"reproduce", "", CellKind::ignored},
        {"passed", "", CellKind::ignored},
        {"failed_gates", "", CellKind::ignored},
        {"unchecked_gates", "", CellKind::ignored},
        {"snr_db", "", CellKind::ignored},
        {"cosine", "", CellKind::ignored},
        {"unbeaten", "", CellKind::ignored},
        {"diff", "", CellKind::ignored},
    };
    for (const std::string& name : names_of(every<Metric>())) {
      columns.push_back({name, '/' + name, CellKind::number});
    }
    return columns;
  }();
  return all;
}

// Keeps only letters and digits, in lower case, so that "Predict (ms)" matches predict_ms.
std::string letters_of(std::string_view heading) {
  std::string letters;
  for (const unsigned char letter : heading) {
    if (std::isalnum(letter) != 0) letters += static_cast<char>(std::tolower(letter));
  }
  return letters;
}

const CsvColumn* column_named(const std::string& heading) {
  // A colon suggests a line of JSON, which must not be taken for a header.
  if (heading.find(':') != std::string::npos) return nullptr;
  const auto found = std::ranges::find(csv_columns(), letters_of(heading),
                                       [](const CsvColumn& column) { return letters_of(column.name); });
  return found == csv_columns().end() ? nullptr : &*found;
}

struct CsvTable {
  char separator;
  CsvRecord header;
  // This reader starts at the first row after the header.
  CsvRecords rows;
};

// Picks the header line and the separator that give the most known columns. Several lines are tried, because
// a title may come before the header.
CsvTable find_table(std::string_view text) {
  constexpr int most_lines_above = 20;
  std::optional<CsvTable> best;
  std::int64_t most_known = 0;
  for (const char separator : {',', ';', '\t', '|'}) {
    CsvRecords records(text, separator);
    for (int count = 0; count < most_lines_above && (!best || count <= best->header.line); ++count) {
      const std::optional<CsvRecord> record = records.next();
      if (!record) break;
      const auto known = std::ranges::count_if(
          record->cells, [](const std::string& cell) { return column_named(cell) != nullptr; });
      if (known > std::exchange(most_known, std::max<std::int64_t>(known, most_known)))
        best = {separator, *record, records};
    }
  }
  if (best) return *best;
  throw Error(ErrorCode::invalid_request,
              "This is neither JSON, nor CSV with a header such as benchmark,commit,time,predict_ms.");
}

// Throws for a heading that looks misspelt. Any other unknown column is skipped with a warning.
void pass_over_column(const CsvRecord& header, const std::string& heading,
                      std::vector<std::string>& warnings) {
  std::vector<std::string> names;
  std::ranges::transform(csv_columns(), std::back_inserter(names),
                         [](const CsvColumn& one) { return one.name; });
  const std::string advice = suggest(heading, names);
  if (advice.starts_with("Did"))
    throw Error(ErrorCode::invalid_request, "Line {}: there is no column {:?}. {}", header.line, heading,
                advice);
  warnings.push_back(fmt::format("The column {:?} is not one of ours, and was left out.", heading));
}

// Returns a column for each header cell, with null where the heading is empty.
std::vector<const CsvColumn*> columns_of(const CsvRecord& header, std::vector<std::string>& warnings) {
  static const CsvColumn foreign_column{.kind = CellKind::ignored};
  std::vector<const CsvColumn*> columns;
  std::set<std::string_view> filled;
  for (const std::string& heading : header.cells) {
    const CsvColumn*& column = columns.emplace_back(column_named(heading));
    if (column == nullptr && !heading.empty()) {
      pass_over_column(header, heading, warnings);
      column = &foreign_column;
    }
    if (column != nullptr && column->kind != CellKind::ignored && !filled.insert(column->pointer).second)
      throw Error(ErrorCode::invalid_request, "Line {}: the column {:?} repeats an earlier one.", header.line,
                  heading);
  }
  if (std::ranges::none_of(columns, [](const CsvColumn* column) {
        return column != nullptr && column->kind == CellKind::number;
      })) {
    throw Error(ErrorCode::invalid_request, "Line {}: no column is a metric. Name one {}.", header.line,
                alternatives_text(names_of(every<Metric>())));
  }
  return columns;
}

// Spreadsheets often add a row of totals under a table.
void refuse_a_row_of_totals(const CsvRecord& record) {
  static const std::set<std::string> labels = {"total", "totals", "grandtotal", "subtotal", "average"};
  if (!labels.contains(letters_of(record.cells.front()))) return;
  throw Error(ErrorCode::invalid_request,
              "Line {}: {:?} looks like a sum of other rows. Delete it, or give that benchmark another name.",
              record.line, record.cells.front());
}

nlohmann::json value_of_cell(const std::string& cell, const CsvColumn& column, const CsvNumbers& numbers) {
  if (column.kind == CellKind::number) return numbers.read(cell);
  if (column.kind == CellKind::json)
    return parse_strictly(with_controls_restored(within_the_limit_of_values(cell)), deepest_cell);
  nlohmann::json text = with_controls_restored(without_apostrophe(cell));
  try {
    std::ignore = text.dump();
  } catch (const nlohmann::json::type_error&) {
    throw Error(ErrorCode::invalid_request, "It is not UTF-8 text. Save the file as CSV UTF-8.");
  }
  return text;
}

nlohmann::json result_of_record(const CsvRecord& record, const std::vector<const CsvColumn*>& columns,
                                const CsvNumbers& numbers) {
  refuse_a_row_of_totals(record);
  // A cell that was left out would shift the later ones into other columns.
  if (record.cells.size() < columns.size() &&
      std::ranges::any_of(std::span(columns).subspan(record.cells.size()),
                          [](const CsvColumn* column) { return column != nullptr; })) {
    throw Error(ErrorCode::invalid_request,
                "Line {} has {} cells, and the header {}. Give each column a cell, even an empty one.",
                record.line, record.cells.size(), columns.size());
  }
  nlohmann::json result = nlohmann::json::object();
  for (std::size_t index = 0; index < record.cells.size(); ++index) {
    const std::string& cell = record.cells[index];
    if (cell.empty()) continue;
    const CsvColumn* column = index < columns.size() ? columns[index] : nullptr;
    if (column == nullptr)
      throw Error(ErrorCode::invalid_request,
                  "Line {}: cell {} has no heading. A cell that holds the separator needs quotes.",
                  record.line, index + 1);
    if (column->kind == CellKind::ignored) continue;
    naming_faults_at(fmt::format("Line {}, column `{}`", record.line, column->name), [&] {
      result[nlohmann::json::json_pointer(column->pointer)] = value_of_cell(cell, *column, numbers);
    });
  }
  return result;
}

}  // namespace

void read_csv_rows(std::string_view text, const std::function<void(std::int64_t)>& count, const RowSink& take,
                   std::vector<std::string>& warnings) {
  CsvTable table = find_table(text);
  const std::vector<const CsvColumn*> columns = columns_of(table.header, warnings);
  CsvNumbers numbers(table.separator);
  std::int64_t row_count = 0;
  for (CsvRecords rows = table.rows; const std::optional<CsvRecord> record = rows.next();) {
    if (record->cells != table.header.cells) count(++row_count);
    for (std::size_t index = 0; index < std::min(columns.size(), record->cells.size()); ++index) {
      if (columns[index] != nullptr && columns[index]->kind == CellKind::number)
        numbers.learn_from(record->cells[index]);
    }
  }
  while (const std::optional<CsvRecord> record = table.rows.next()) {
    // Concatenated files repeat their header.
    if (record->cells != table.header.cells)
      take(fmt::format("Line {}", record->line), result_of_record(*record, columns, numbers));
  }
}

}  // namespace aneprof
