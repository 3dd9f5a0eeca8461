#pragma once

#include <optional>
#include <string>

namespace aneprof {

// Parses numbers with the file's own decimal mark. "1,234" does not reveal the mark, but "4,8" does.
class CsvNumbers {
 public:
  // With semicolons between cells, a point may well group thousands. Elsewhere it is the decimal mark.
  explicit CsvNumbers(char separator) : assumes_point_(separator != ';') {}

  // Call this with every number in the file before the first call to read().
  void learn_from(const std::string& cell);
  // Throws if the cell is not a number, or if its value is ambiguous.
  double read(const std::string& cell) const;

 private:
  bool assumes_point_;
  std::optional<char> decimal_mark_;
};

}  // namespace aneprof
