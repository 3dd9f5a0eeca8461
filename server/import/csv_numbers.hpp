#pragma once

#include <optional>
#include <string>

namespace aneprof {

// Reads a file's numbers by its own decimal mark. "1,234" alone does not tell which that is, but "4,8" does.
class CsvNumbers {
 public:
  // With semicolons between cells, a point may well group thousands. Elsewhere it is the decimal mark.
  explicit CsvNumbers(char separator) : assumes_point_(separator != ';') {}

  // To be called with every number of the file, before any is read.
  void learn_from(const std::string& cell);
  // Throws for what is no number, or could be two.
  double read(const std::string& cell) const;

 private:
  bool assumes_point_;
  std::optional<char> decimal_mark_;
};

}  // namespace aneprof
