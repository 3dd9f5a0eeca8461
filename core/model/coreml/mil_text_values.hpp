#pragma once

#include <string>
#include <vector>

#include "core/model/coreml/mil_scanner.hpp"
#include "core/model/graph/graph.hpp"

namespace aneprof {

// Reads a type, such as `fp16`, `tensor<fp16, [1, ?]>` or `list<tensor<int32, [2]>, ?>`.
ValueType read_text_type(MilScanner& scanner);
// Reads a type and then its value in parentheses. The content of a tuple or a dictionary is discarded.
Constant read_text_constant(MilScanner& scanner);

// Holds a value of any type, as a tree that follows its brackets.
struct Literal {
  // Only a string or a number has text.
  std::string text;
  std::vector<Literal> items;
};

// Reads the value that follows a type.
Literal read_text_literal(MilScanner& scanner);

// Returns the program's text with each BLOBFILE's location mapped by `move`. New paths must need no escapes.
std::string with_blobs_moved(std::string_view text,
                             const std::function<BlobLocation(const BlobLocation&)>& move);

}  // namespace aneprof
