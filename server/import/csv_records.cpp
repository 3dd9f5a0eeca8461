#include "server/import/csv_records.hpp"

#include <boost/algorithm/string/trim.hpp>

#include <algorithm>

#include "core/values/error.hpp"

namespace aneprof {
namespace {

// This is Excel's own limit on columns.
constexpr std::size_t most_cells = 16'384;

}  // namespace

std::optional<CsvRecord> CsvRecords::next() {
  while (!rest_.empty()) {
    CsvRecord record{.line = line_, .cells = {read_cell()}};
    while (take(separator_)) {
      if (record.cells.size() == most_cells)
        throw Error(ErrorCode::invalid_request, "Line {} has more than {} cells.", record.line, most_cells);
      record.cells.push_back(read_cell());
    }
    take_line_end();
    if (!std::ranges::all_of(record.cells, &std::string::empty)) return record;
  }
  return std::nullopt;
}

std::string CsvRecords::read_cell() {
  while (take(' ')) {
  }
  const std::string cell = take('"') ? read_quoted() : "";
  const std::string_view bare = rest_.substr(0, rest_.find_first_of(std::string{separator_, '\r', '\n'}));
  rest_.remove_prefix(bare.size());
  return cell + boost::algorithm::trim_copy(std::string(bare));
}

std::string CsvRecords::read_quoted() {
  const std::int64_t first_line = line_;
  std::string cell;
  while (!rest_.empty()) {
    if (take_line_end()) {
      cell += '\n';
    } else if (!take('"')) {
      cell += rest_.front();
      rest_.remove_prefix(1);
    } else if (take('"')) {
      cell += '"';
    } else {
      return cell;
    }
  }
  throw Error(ErrorCode::invalid_request, "Line {} opens a quote that is never closed.", first_line);
}

bool CsvRecords::take(char letter) {
  if (!rest_.starts_with(letter)) return false;
  rest_.remove_prefix(1);
  return true;
}

bool CsvRecords::take_line_end() {
  const bool had_return = take('\r');
  if (!take('\n') && !had_return) return false;
  ++line_;
  return true;
}

}  // namespace aneprof
