#pragma once

#include <string>
#include <string_view>

// A document's JSON has its struct's field names. These templates exist for the types that an
// ANEPROF_DOCUMENT names, which keeps the JSON library out of every other file.
namespace aneprof {

template <class Document>
std::string to_json_text(const Document& document);

// A missing field keeps its default and an unknown one is ignored, so that versions can read each other.
// Throws Error(invalid_json) for anything else that does not fit.
template <class Document>
Document from_json_text(std::string_view text);

}  // namespace aneprof
