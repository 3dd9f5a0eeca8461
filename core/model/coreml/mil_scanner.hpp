#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace aneprof {

// The tokens of MIL text. Each call first passes over spaces and comments.
class MilScanner {
 public:
  // `label` is what errors call the file.
  MilScanner(std::string_view text, std::string label);

  // Zero at the end.
  char peek();
  bool is_at_end();
  bool accept(char symbol);
  void expect(char symbol);
  // A name or a number.
  std::string_view word();
  void expect_word(std::string_view expected);
  std::string quoted();
  // The symbol after the next word, without taking either.
  char peek_past_word();

  // Reads `open`, any number of items with commas between them, and `close`.
  void sequence(char open, char close, const std::function<void()>& read_item);
  // Runs `read` one level deeper, unless that is too deep.
  void nested(const std::function<void()>& read);

  std::size_t position();
  [[noreturn]] void refuse_expecting(std::string_view expected);
  // With the line and the column.
  [[noreturn]] void refuse_at(std::size_t position, std::string_view fault) const;

 private:
  void skip_blanks();

  std::string_view text_;
  std::string label_;
  std::size_t position_ = 0;
  int depth_ = 0;
};

}  // namespace aneprof
