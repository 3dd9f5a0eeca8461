#include "core/engines/iree/mlir_outline.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <ranges>
#include <set>
#include <span>

#include "core/text/among.hpp"

namespace aneprof::iree {
namespace {

using Tokens = std::span<const std::string_view>;

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$' ||
         letter == '.' || letter == '?';
}

// Splits MLIR text into strings, words with their sigils, arrows and single punctuation marks.
class MlirLexer {
 public:
  explicit MlirLexer(std::string_view text) : text_(text) {}

  // Returns an empty token at the end of the text.
  std::string_view next() {
    skip_space();
    const std::size_t start = position_;
    if (position_ == text_.size()) return {};
    if (text_.substr(position_).starts_with("->")) {
      position_ += 2;
    } else {
      if (std::string_view("%@!#^").find(text_[position_]) != std::string_view::npos) ++position_;
      if (position_ < text_.size() && text_[position_] == '"') {
        skip_string();
      } else {
        skip_word(position_ > start);
      }
      position_ = std::max(position_, start + 1);
    }
    return text_.substr(start, position_ - start);
  }

  std::size_t position() const { return position_; }

 private:
  void skip_space() {
    while (position_ < text_.size()) {
      if (text_.substr(position_).starts_with("//")) {
        position_ = std::min(text_.find('\n', position_), text_.size());
      } else if (std::isspace(static_cast<unsigned char>(text_[position_])) != 0) {
        ++position_;
      } else {
        return;
      }
    }
  }

  void skip_string() {
    for (++position_; position_ < text_.size() && text_[position_] != '"'; ++position_) {
      if (text_[position_] == '\\') ++position_;
    }
    position_ = std::min(position_ + 1, text_.size());
  }

  void skip_word(bool may_have_hyphens) {
    while (position_ < text_.size() &&
           (is_word_letter(text_[position_]) ||
            (may_have_hyphens && text_[position_] == '-' && !text_.substr(position_).starts_with("->")))) {
      ++position_;
    }
  }

  std::string_view text_;
  std::size_t position_ = 0;
};

int depth_change(std::string_view token) {
  if (is_among(token, {"(", "[", "{", "<"})) return 1;
  return is_among(token, {")", "]", "}", ">"}) ? -1 : 0;
}

std::string unquoted(std::string_view token) {
  return std::string(token.size() >= 2 && token.starts_with('"') ? token.substr(1, token.size() - 2) : token);
}

// Takes the first token. If that token opens a bracket, takes everything up to the closing bracket too.
Tokens take_group(Tokens& tokens) {
  std::size_t count = 0;
  for (int depth = 0; count < tokens.size() && (count == 0 || depth > 0); ++count) {
    depth += depth_change(tokens[count]);
  }
  const Tokens group = tokens.first(count);
  tokens = tokens.subspan(count);
  return group;
}

// Splits a bracketed list at its top-level commas.
std::vector<Tokens> items_of(Tokens list) {
  std::vector<Tokens> items;
  for (Tokens rest = list.subspan(1, std::max<std::size_t>(list.size(), 2) - 2); !rest.empty();
       take_group(rest)) {
    const Tokens start = rest;
    while (!rest.empty() && rest.front() != ",") {
      take_group(rest);
    }
    items.push_back(start.first(start.size() - rest.size()));
  }
  return items;
}

std::int64_t size_of_word(std::string_view word) {
  std::int64_t size = unknown_size;
  std::from_chars(word.data(), word.data() + word.size(), size);
  return size;
}

// Reads a type such as tensor<1x?x3xf32>, !torch.vtensor<[1,?,3],f32> or f32.
void read_type(Tokens tokens, MlirValue& value) {
  if (tokens.empty()) return;
  const std::string_view kind = value.type = take_group(tokens).front();
  if (tokens.empty() || tokens.front() != "<") {
    value.element = kind;
    return;
  }
  const Tokens parameters = take_group(tokens);
  value.type = {std::to_address(kind.begin()), std::to_address(parameters.back().end())};
  const std::vector<Tokens> items = items_of(parameters);
  if (kind == "tensor" && !items.empty() && items[0].size() == 1) {
    std::string_view rest = items[0].front();
    Shape& shape = value.shape.emplace();
    while (rest.find_first_of("0123456789?") == 0 && rest.find('x') != std::string_view::npos) {
      shape.push_back(size_of_word(rest));
      rest.remove_prefix(rest.find('x') + 1);
    }
    value.element = rest;
  } else if (kind == "!torch.vtensor" && items.size() == 2 && !items[0].empty() && items[0].front() == "[" &&
             items[1].size() == 1) {
    Shape& shape = value.shape.emplace();
    for (const Tokens size : items_of(items[0])) {
      shape.push_back(size.empty() ? unknown_size : size_of_word(size.front()));
    }
    value.element = items[1].front();
  }
}

// TensorFlow's converters list the names as `inputs = "a,b"`.
void take_entry_names(Tokens attributes, std::string_view key, std::vector<MlirValue>& values) {
  const auto entry = std::ranges::find(attributes, "tf.entry_function");
  const auto found = std::find(entry, attributes.end(), key);
  if (attributes.end() - found < 3) return;
  const std::string list = unquoted(found[2]);
  std::vector<std::string> names;
  for (const auto name : std::views::split(list, ',')) {
    names.emplace_back(name.begin(), name.end());
  }
  if (names.size() != values.size() || std::set(names.begin(), names.end()).size() != names.size()) return;
  for (std::size_t place = 0; place < names.size(); ++place) {
    values[place].name = names[place];
  }
}

// `tokens` must run from the function's name up to its body.
MlirFunction read_header(Tokens tokens) {
  MlirFunction function{.name = unquoted(take_group(tokens).front().substr(1))};
  for (const Tokens item : tokens.empty() ? std::vector<Tokens>() : items_of(take_group(tokens))) {
    if (item.size() < 3) continue;
    function.inputs.push_back({.name = std::string(item[0].substr(1)), .identifier = item[0]});
    read_type(item.subspan(2), function.inputs.back());
  }
  if (tokens.size() > 1 && tokens.front() == "->") {
    tokens = tokens.subspan(1);
    for (const Tokens item : tokens.front() == "(" ? items_of(take_group(tokens)) : std::vector{tokens}) {
      function.results.push_back({.name = fmt::format("output{}", function.results.size())});
      read_type(item, function.results.back());
    }
  }
  take_entry_names(tokens, "inputs", function.inputs);
  take_entry_names(tokens, "outputs", function.results);
  return function;
}

// The lexer must be just past `func.func` or `util.func`.
std::optional<MlirFunction> read_function(MlirLexer& lexer) {
  std::string_view token = lexer.next();
  if (token == "public") token = lexer.next();
  if (!token.starts_with('@')) return std::nullopt;
  std::vector<std::string_view> header;
  for (int depth = 0; !token.empty() && depth >= 0; token = lexer.next()) {
    if (depth == 0 && token == "{" && header.back() != "attributes") {
      MlirFunction function = read_header(header);
      function.body_offset = lexer.position();
      return function;
    }
    depth += depth_change(header.emplace_back(token));
  }
  return std::nullopt;
}

}  // namespace

const MlirFunction* MlirOutline::find(const std::optional<std::string>& name) const {
  const auto found = std::ranges::find(functions, name.value_or("main"), &MlirFunction::name);
  if (found != functions.end()) return &*found;
  if (name || functions.empty()) return nullptr;
  // TensorFlow's importer puts an empty initialiser first.
  const auto giving = std::ranges::find_if(functions, [](const auto& one) { return !one.results.empty(); });
  return giving != functions.end() ? &*giving : &functions.front();
}

MlirOutline outline_of(std::string_view text) {
  MlirOutline outline;
  MlirLexer lexer(text);
  std::string_view previous;
  for (std::string_view token = lexer.next(); !token.empty(); token = lexer.next()) {
    if (token == "func.func" || token == "util.func") {
      if (std::optional<MlirFunction> function = read_function(lexer))
        outline.functions.push_back(std::move(*function));
    } else if (token == "=" && previous.starts_with('%')) {
      token = lexer.next();
      const std::string op = unquoted(token == "torch.operator" ? lexer.next() : token);
      const bool is_constant = op.find(".const") != std::string::npos || op == "onnx.Constant";
      if (!is_constant && !op.starts_with('%') && op.find('.') != std::string::npos) ++outline.op_counts[op];
    }
    // Skip the result count in `%0:2 = …`, so that `previous` is still `%0` at the `=`.
    if (!previous.starts_with('%') || (token != ":" && size_of_word(token) == unknown_size)) previous = token;
  }
  return outline;
}

std::string with_fixed_shapes(std::string_view text, const MlirFunction& function,
                              const std::map<std::string, Shape>& shapes) {
  std::string fixed;
  std::string casts;
  std::size_t copied_to = 0;
  const auto copy_up_to = [&](std::size_t end) { fixed += text.substr(copied_to, end - copied_to); };
  for (const MlirValue& input : function.inputs) {
    if (!input.shape || !shapes.contains(input.name) || shapes.at(input.name) == input.shape) continue;
    const std::string identifier = fmt::format("%fixed_{}", input.identifier.substr(1));
    const std::string type =
        fmt::format("tensor<{}x{}>", fmt::join(shapes.at(input.name), "x"), input.element);
    copy_up_to(input.identifier.data() - text.data());
    fixed += fmt::format("{}: {}", identifier, type);
    copied_to = input.type.data() + input.type.size() - text.data();
    casts +=
        fmt::format("\n    {} = tensor.cast {} : {} to {}", input.identifier, identifier, type, input.type);
  }
  copy_up_to(function.body_offset);
  return fixed.append(casts).append(text.substr(function.body_offset));
}

}  // namespace aneprof::iree
