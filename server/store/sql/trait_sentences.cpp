#include "server/store/sql/trait_sentences.hpp"

#include <boost/locale/encoding_utf.hpp>

#include <map>

namespace aneprof {
namespace {

// Undoes fmt's {:?}, which writes a character that cannot be printed as \x, \u or \U and its code point.
std::string unescaped(std::string_view text) {
  static const std::map<char, std::size_t> hex_digits = {{'x', 2}, {'u', 4}, {'U', 8}};
  static const std::map<char, char> controls = {{'n', '\n'}, {'r', '\r'}, {'t', '\t'}};
  std::string plain;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (text[index] != '\\') {
      plain += text[index];
      continue;
    }
    const char letter = text.at(++index);
    if (const auto digits = hex_digits.find(letter); digits != hex_digits.end()) {
      const auto code =
          static_cast<char32_t>(std::stoul(std::string(text.substr(index + 1, digits->second)), nullptr, 16));
      plain += boost::locale::conv::utf_to_utf<char>(std::u32string(1, code));
      index += digits->second;
    } else {
      plain += controls.contains(letter) ? controls.at(letter) : letter;
    }
  }
  return plain;
}

}  // namespace

std::pair<std::string, std::string> trait_of_sentence(const std::string& sentence) {
  const std::size_t opening = sentence.find('"');
  if (opening == std::string::npos) return {"neural_engine", ""};
  const std::size_t closing = sentence.rfind('"');
  const std::string value = unescaped(std::string_view(sentence).substr(opening + 1, closing - opening - 1));
  // Only a sentence like `the engine "coreml" first for an .mlpackage` has text after its quoted value.
  if (closing + 1 < sentence.size())
    return {"default_engine", sentence.substr(sentence.rfind('.') + 1) + ':' + value};
  constexpr std::size_t article_length = 4;
  const std::string noun = sentence.substr(article_length, opening - article_length - 1);
  return {noun == "OS version" ? "os_version" : noun, value};
}

}  // namespace aneprof
