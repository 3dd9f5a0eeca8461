#include "core/model/coreml/mil_text_values.hpp"

#include <cctype>
#include <charconv>
#include <cstdlib>

namespace aneprof {
namespace {

char closer_of(char opener) {
  switch (opener) {
    case '(': return ')';
    case '[': return ']';
    case '{': return '}';
    default: return '\0';
  }
}

std::uint64_t read_count(MilScanner& scanner) {
  const std::size_t start = scanner.position();
  const std::string_view word = scanner.word();
  std::int64_t count = 0;
  const auto read = std::from_chars(word.data(), word.data() + word.size(), count);
  if (read.ec != std::errc() || read.ptr != word.data() + word.size() || count < 0)
    scanner.refuse_at(start, fmt::format("expected a size, but found {:?}", word));
  return count;
}

// A star stands for any number of axes.
std::optional<Shape> read_dimensions(MilScanner& scanner) {
  Shape shape;
  bool has_rank = !scanner.accept('*');
  if (!has_rank) return std::nullopt;
  scanner.sequence('[', ']', [&] {
    if (scanner.accept('*')) {
      has_rank = false;
      scanner.accept('?');
    } else {
      shape.push_back(scanner.accept('?') ? unknown_size : static_cast<std::int64_t>(read_count(scanner)));
    }
  });
  return has_rank ? std::optional(shape) : std::nullopt;
}

DataType read_element_type(MilScanner& scanner) {
  const std::size_t start = scanner.position();
  const std::string_view name = scanner.word();
  const DataType type = data_type_from_mil_name(name);
  if (type == DataType::unknown) scanner.refuse_at(start, fmt::format("{:?} is not a type", name));
  return type;
}

// Skips up to and including the `>` that closes a type's parameters.
void skip_type_parameters(MilScanner& scanner) {
  for (int open = 1; open > 0;) {
    const char symbol = scanner.peek();
    if (symbol == '\0' || symbol == ';') scanner.refuse_expecting("`>`");
    open += static_cast<int>(symbol == '<') - static_cast<int>(symbol == '>');
    scanner.accept(symbol);
  }
}

ValueType read_parameters(MilScanner& scanner, std::string_view kind) {
  if (kind == "list") return list_of(read_text_type(scanner));
  if (kind == "state") {
    ValueType wrapped = read_text_type(scanner);
    wrapped.is_state = true;
    return wrapped;
  }
  if (kind != "tensor" && kind != "tensor_buffer") return {};
  const DataType element = read_element_type(scanner);
  scanner.expect(',');
  if (scanner.peek() == 's') {
    scanner.expect_word("shape");
    scanner.expect('=');
  }
  return {.element = element, .shape = read_dimensions(scanner)};
}

double read_number(MilScanner& scanner) {
  const std::size_t start = scanner.position();
  const std::string word(scanner.word());
  if (word == "true" || word == "false") return word == "true" ? 1 : 0;
  char* end = nullptr;
  const double number = std::strtod(word.c_str(), &end);
  if (*end != '\0') scanner.refuse_at(start, fmt::format("expected a number, but found {:?}", word));
  return number;
}

struct Elements {
  std::vector<double> numbers;
  std::vector<std::string> texts;
};

void read_elements(MilScanner& scanner, Elements& elements) {
  const char symbol = scanner.peek();
  if (symbol == '[' || symbol == '(') {
    scanner.sequence(symbol, closer_of(symbol), [&] { read_elements(scanner, elements); });
  } else if (symbol == '"') {
    elements.texts.push_back(scanner.quoted());
  } else if (const char next = scanner.peek_past_word(); next == '<' || next == '(') {
    read_text_type(scanner);
    scanner.nested([&] { read_elements(scanner, elements); });
  } else {
    elements.numbers.push_back(read_number(scanner));
  }
}

// Reads the arguments that follow the word BLOBFILE.
BlobLocation read_blob_arguments(MilScanner& scanner) {
  BlobLocation location;
  scanner.sequence('(', ')', [&] {
    const bool is_path = scanner.word() == "path";
    scanner.expect('=');
    read_text_type(scanner);
    scanner.expect('(');
    if (is_path) {
      location.file = scanner.quoted();
    } else {
      location.offset = read_count(scanner);
    }
    scanner.expect(')');
  });
  return location;
}

void read_content(MilScanner& scanner, Constant& constant) {
  const std::size_t start = scanner.position();
  Elements elements;
  if (scanner.peek() != ')') read_elements(scanner, elements);
  if (constant.type.element == DataType::string) {
    constant.content = std::move(elements.texts);
    return;
  }
  std::optional<Shape>& shape = constant.type.shape;
  if (!shape || shape == Shape{unknown_size}) shape = Shape{std::ssize(elements.numbers)};
  try {
    constant.content = Tensor::of_numbers(unpacked_type(constant.type.element), *shape, elements.numbers);
  } catch (const Error& error) {
    scanner.refuse_at(start, error.what());
  }
}

}  // namespace

ValueType read_text_type(MilScanner& scanner) {
  if (scanner.peek_past_word() != '<') return {.element = read_element_type(scanner), .shape = Shape()};
  const std::string_view kind = scanner.word();
  scanner.expect('<');
  ValueType type;
  scanner.nested([&] { type = read_parameters(scanner, kind); });
  if (kind == "tensor") {
    scanner.expect('>');
  } else {
    skip_type_parameters(scanner);
  }
  return type;
}

Constant read_text_constant(MilScanner& scanner) {
  Constant constant{.type = read_text_type(scanner)};
  if (constant.type.element == DataType::unknown) {
    read_text_literal(scanner);
    return constant;
  }
  scanner.expect('(');
  if (scanner.peek() == 'B') {
    scanner.expect_word("BLOBFILE");
    constant.content = read_blob_arguments(scanner);
  } else {
    read_content(scanner, constant);
  }
  scanner.expect(')');
  return constant;
}

Literal read_text_literal(MilScanner& scanner) {
  const char symbol = scanner.peek();
  Literal literal;
  if (closer_of(symbol) != '\0') {
    scanner.sequence(symbol, closer_of(symbol), [&] { literal.items.push_back(read_text_literal(scanner)); });
  } else if (symbol == '"') {
    literal.text = scanner.quoted();
  } else if (const char next = scanner.peek_past_word(); next == '<' || next == '(') {
    read_text_type(scanner);
    scanner.nested([&] { literal = read_text_literal(scanner); });
  } else {
    literal.text = scanner.word();
  }
  return literal;
}

std::string with_blobs_moved(std::string_view text,
                             const std::function<BlobLocation(const BlobLocation&)>& move) {
  MilScanner scanner(text, "The program");
  std::string moved;
  std::size_t copied = 0;
  while (!scanner.is_at_end()) {
    const char next = scanner.peek();
    if (next == '"') {
      scanner.quoted();
    } else if (std::isalnum(static_cast<unsigned char>(next)) == 0 && next != '_') {
      scanner.accept(next);
    } else if (scanner.word() == "BLOBFILE" && scanner.peek() == '(') {
      const std::size_t start = scanner.position();
      moved += text.substr(copied, start - copied);
      const BlobLocation location = move(read_blob_arguments(scanner));
      // An iOS 18 program writes a scalar's type as `string`, and an earlier program as `tensor<string, []>`.
      const bool is_bare =
          text.substr(start, scanner.position() - start).find("tensor<") == std::string_view::npos;
      moved += fmt::format(R"((path = {}("{}"), offset = {}({})))", is_bare ? "string" : "tensor<string, []>",
                           location.file, is_bare ? "uint64" : "tensor<uint64, []>", location.offset);
      copied = scanner.position();
    }
  }
  return moved += text.substr(copied);
}

}  // namespace aneprof
