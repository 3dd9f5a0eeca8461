#pragma once

#include "core/json/json_reading.hpp"
#include "core/json/json_text.hpp"
#include "core/json/json_writing.hpp"

namespace aneprof {

template <class Document>
std::string to_json_text(const Document& document) {
  std::string text;
  json_mapping::write(document, text);
  return text;
}

template <class Document>
Document from_json_text(std::string_view text) {
  try {
    Document document{};
    json_mapping::read(json_mapping::parse_lazily(text), document);
    return document;
  } catch (const nlohmann::json::exception& exception) {
    throw Error(ErrorCode::invalid_json, "{}", exception.what());
  }
}

// Gives a type its to_json_text() and from_json_text(). That is slow to compile, so each folder lists its
// documents in one file.
#define ANEPROF_DOCUMENT(...)                            \
  template std::string to_json_text(const __VA_ARGS__&); \
  template __VA_ARGS__ from_json_text(std::string_view)

}  // namespace aneprof
