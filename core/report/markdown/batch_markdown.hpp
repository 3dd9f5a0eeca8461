#pragma once

#include <string>

#include "core/documents/batch.hpp"

namespace aneprof {

// For a pull request: the verdict, then what changed, and the rest folded away. It fits in a GitHub comment.
std::string batch_markdown(const Batch& batch);

}  // namespace aneprof
