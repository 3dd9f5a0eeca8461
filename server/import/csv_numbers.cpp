#include "server/import/csv_numbers.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <regex>

#include "core/values/error.hpp"

namespace aneprof {
namespace {

constexpr std::size_t longest_number = 64;

std::optional<double> number_with(std::string text, char decimal_mark) {
  static const std::regex with_point(
      R"([-+]?(\d+\.?\d*|\.\d+|[1-9]\d{0,2}([, ']\d{3})+(\.\d*)?)([eE][-+]?\d+)?)");
  if (decimal_mark == ',') {
    for (char& letter : text) {
      if (letter == ',' || letter == '.') letter = letter == ',' ? '.' : ',';
    }
  }
  if (text.size() > longest_number || !std::regex_match(text, with_point)) return std::nullopt;
  std::erase_if(text, [](char letter) { return letter == ',' || letter == ' ' || letter == '\''; });
  const double number = std::strtod(text.c_str(), nullptr);
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

}  // namespace

void CsvNumbers::learn_from(const std::string& cell) {
  if (decimal_mark_) return;
  const bool reads_with_point = number_with(cell, '.').has_value();
  if (reads_with_point != number_with(cell, ',').has_value()) decimal_mark_ = reads_with_point ? '.' : ',';
}

double CsvNumbers::read(const std::string& cell) const {
  const char mark = decimal_mark_.value_or('.');
  const std::optional<double> number = number_with(cell, mark);
  if (number && (decimal_mark_ || (assumes_point_ && cell.find(',') == std::string::npos))) return *number;
  const std::optional<double> otherwise = number_with(cell, mark == '.' ? ',' : '.');
  if (number && otherwise && *number != *otherwise) {
    throw Error(
        ErrorCode::invalid_request,
        "{:?} could be {} or {}. Write it without marks between thousands, and with commas between cells.",
        cell, *number, *otherwise);
  }
  if (number) return *number;
  if (otherwise)
    throw Error(ErrorCode::invalid_request,
                "{:?} does not use the decimal mark of the earlier numbers, {:?}.", cell, mark);
  throw Error(ErrorCode::invalid_request,
              "{:?} is not a number. Its unit is in the column's name, and an empty cell stands for none.",
              cell.substr(0, longest_number));
}

}  // namespace aneprof
