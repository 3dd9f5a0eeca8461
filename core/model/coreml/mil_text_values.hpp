#pragma once

#include <string>
#include <vector>

#include "core/model/coreml/mil_scanner.hpp"
#include "core/model/graph/graph.hpp"

namespace aneprof {

// Such as `fp16`, `tensor<fp16, [1, ?]>` or `list<tensor<int32, [2]>, ?>`.
ValueType read_text_type(MilScanner& scanner);
// A type, and then its value in parentheses. A tuple or a dictionary gives no content.
Constant read_text_constant(MilScanner& scanner);

// A value of any type, as the tree of its brackets.
struct Literal {
  // That of a string or a number.
  std::string text;
  std::vector<Literal> items;
};

// The value that follows a type.
Literal read_text_literal(MilScanner& scanner);

// A program's text with another place in each BLOBFILE. The new paths must need no escapes.
std::string with_blobs_moved(std::string_view text,
                             const std::function<BlobLocation(const BlobLocation&)>& move);

}  // namespace aneprof
