#pragma once

#include <string>

#include "core/documents/model_diff.hpp"

namespace aneprof {

// Returns the one line that heads a comparison and a change point. It may contain a user's text.
std::string summary_of(const ModelDiff& diff);

// Returns a sentence such as "The precision went from float16 to float32."
std::string sentence_of(const PropertyChange& change);

}  // namespace aneprof
