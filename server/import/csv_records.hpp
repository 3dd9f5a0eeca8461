#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace aneprof {

struct CsvRecord {
  // This is the line on which the record starts, counted from 1.
  std::int64_t line = 0;
  // Spaces around a cell are trimmed, unless they are inside quotes.
  std::vector<std::string> cells;
};

// Reads RFC 4180, with any line ending.
class CsvRecords {
 public:
  CsvRecords(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  // Skips records whose cells are all empty.
  std::optional<CsvRecord> next();

 private:
  std::string read_cell();
  std::string read_quoted();
  bool take(char letter);
  bool take_line_end();

  std::string_view rest_;
  char separator_;
  std::int64_t line_ = 1;
};

}  // namespace aneprof
