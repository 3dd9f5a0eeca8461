#include "core/model/coreml/mil_scanner.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "core/model/graph/graph.hpp"
#include "core/system/files.hpp"

namespace aneprof {
namespace {

bool is_word_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 ||
         std::string_view("_.+-@").find(character) != std::string_view::npos;
}

}  // namespace

MilScanner::MilScanner(std::string_view text, std::string label)
    : text_(without_byte_order_mark(text)), label_(std::move(label)) {}

char MilScanner::peek() {
  return is_at_end() ? '\0' : text_[position_];
}

bool MilScanner::is_at_end() {
  return position() == text_.size();
}

bool MilScanner::accept(char symbol) {
  if (peek() != symbol) return false;
  ++position_;
  return true;
}

void MilScanner::expect(char symbol) {
  if (!accept(symbol)) refuse_expecting(fmt::format("`{}`", symbol));
}

std::string_view MilScanner::word() {
  const std::size_t start = position();
  while (position_ < text_.size() && is_word_character(text_[position_])) {
    ++position_;
  }
  if (position_ == start) refuse_expecting("a name or a number");
  return text_.substr(start, position_ - start);
}

void MilScanner::expect_word(std::string_view expected) {
  if (!text_.substr(position()).starts_with(expected)) refuse_expecting(fmt::format("`{}`", expected));
  position_ += expected.size();
}

std::string MilScanner::quoted() {
  const std::size_t start = position();
  expect('"');
  std::string text;
  for (; position_ < text_.size() && text_[position_] != '"'; ++position_) {
    const bool is_escape = text_[position_] == '\\' && position_ + 1 < text_.size();
    if (is_escape) ++position_;
    text += is_escape && text_[position_] == 'n' ? '\n' : text_[position_];
  }
  if (position_++ == text_.size()) refuse_at(start, "this string never ends");
  return text;
}

char MilScanner::peek_past_word() {
  const std::size_t start = position();
  word();
  const char symbol = peek();
  position_ = start;
  return symbol;
}

void MilScanner::sequence(char open, char close, const std::function<void()>& read_item) {
  expect(open);
  nested([&] {
    while (!accept(close)) {
      read_item();
      if (!accept(',') && peek() != close) refuse_expecting(fmt::format("`,` or `{}`", close));
    }
  });
}

void MilScanner::nested(const std::function<void()>& read) {
  // The deepest block still needs a few levels for its statements' types and values.
  constexpr int for_a_statement = 12;
  if (++depth_ > max_nesting + for_a_statement)
    refuse_at(position(), fmt::format("this is nested more than {} levels deep", max_nesting));
  read();
  --depth_;
}

std::size_t MilScanner::position() {
  skip_blanks();
  return position_;
}

void MilScanner::refuse_expecting(std::string_view expected) {
  constexpr std::size_t quoted_bytes = 20;
  const std::string_view next = text_.substr(position(), quoted_bytes);
  const std::string found = next.empty()
                                ? "the file ends. It may be cut short"
                                : fmt::format("found {:?}", next.substr(0, next.find_first_of("\r\n")));
  refuse_at(position_, fmt::format("expected {}, but {}", expected, found));
}

void MilScanner::refuse_at(std::size_t position, std::string_view fault) const {
  const std::string_view before = text_.substr(0, position);
  throw Error(ErrorCode::invalid_model, "{} has a fault at line {}, column {}: {}{}", label_,
              std::ranges::count(before, '\n') + 1, position - before.rfind('\n'), fault,
              fault.ends_with('.') ? "" : ".");
}

void MilScanner::skip_blanks() {
  while (position_ < text_.size()) {
    if (std::isspace(static_cast<unsigned char>(text_[position_])) != 0) {
      ++position_;
    } else if (text_.substr(position_).starts_with("//")) {
      position_ = std::min(text_.find('\n', position_), text_.size());
    } else {
      return;
    }
  }
}

}  // namespace aneprof
