#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace aneprof {

// Splits MIL text into tokens. Each call first skips whitespace and comments.
class MilScanner {
 public:
  // `label` names the file in error messages.
  MilScanner(std::string_view text, std::string label);

  // Returns '\0' at the end of the text.
  char peek();
  bool is_at_end();
  bool accept(char symbol);
  void expect(char symbol);
  // Reads a name or a number.
  std::string_view word();
  void expect_word(std::string_view expected);
  std::string quoted();
  // Returns the symbol after the next word, without consuming either.
  char peek_past_word();

  // Reads `open`, any number of items with commas between them, and `close`.
  void sequence(char open, char close, const std::function<void()>& read_item);
  // Runs `read` one nesting level deeper. Throws if that exceeds the nesting limit.
  void nested(const std::function<void()>& read);

  std::size_t position();
  [[noreturn]] void refuse_expecting(std::string_view expected);
  // Throws Error(invalid_model) with the line and column of `position`.
  [[noreturn]] void refuse_at(std::size_t position, std::string_view fault) const;

 private:
  void skip_blanks();

  std::string_view text_;
  std::string label_;
  std::size_t position_ = 0;
  int depth_ = 0;
};

}  // namespace aneprof
