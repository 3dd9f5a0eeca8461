#pragma once

#include <string>

#include "core/documents/batch.hpp"

namespace aneprof {

// Renders a test case for each benchmark. A failed gate is a failure, and an unchecked gate is an error.
std::string junit_xml(const Batch& batch);

}  // namespace aneprof
