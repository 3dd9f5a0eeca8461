#pragma once

#include <string>

#include "core/documents/batch.hpp"

namespace aneprof {

// Renders a pull request comment: the verdict, then what changed, and the rest folded away. The text fits
// within GitHub's size limit.
std::string batch_markdown(const Batch& batch);

}  // namespace aneprof
